; `g` may keep the pointer, and `h` may write through it.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 {{.+}}
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g(ptr)
declare void @h()

define i32 @f() {
  %a = alloca i32
  call void @g(ptr %a)
  store i32 1, ptr %a
  call void @h()
  %v = load i32, ptr %a
  ret i32 %v
}

;--- wrong.ll
declare void @g(ptr)
declare void @h()

define i32 @f() {
  %a = alloca i32
  call void @g(ptr %a)
  store i32 1, ptr %a
  call void @h()
  ret i32 1
}

;--- right.ll
declare void @g(ptr)
declare void @h()

define i32 @f() {
  %a = alloca i32, align 16
  call void @g(ptr nonnull %a)
  store i32 1, ptr %a
  call void @h()
  %v = load i32, ptr %a
  ret i32 %v
}
