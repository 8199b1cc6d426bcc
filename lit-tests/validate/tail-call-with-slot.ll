; A `tail` call promises not to touch its caller's stack.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: a `tail` call reaches its caller's stack
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g(ptr)

define void @f() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}

;--- wrong.ll
declare void @g(ptr)

define void @f() {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @g(ptr %a)
  ret void
}

;--- right.ll
declare void @g(ptr)

define void @f() {
  %a = alloca [4 x i8], align 4
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}
