; `g` may keep the pointer, and `h` may read through it. Only the last store is dead.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: calls `h`(), with i8 {{.+}} at offset {{.+}} of an earlier call's argument
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g(ptr)
declare void @h()

define void @f() {
  %a = alloca i32
  call void @g(ptr %a)
  store i32 1, ptr %a
  call void @h()
  store i32 2, ptr %a
  ret void
}

;--- wrong.ll
declare void @g(ptr)
declare void @h()

define void @f() {
  %a = alloca i32
  call void @g(ptr %a)
  call void @h()
  ret void
}

;--- right.ll
declare void @g(ptr)
declare void @h()

define void @f() {
  %a = alloca i32
  call void @g(ptr %a)
  store i32 1, ptr %a
  call void @h()
  ret void
}
