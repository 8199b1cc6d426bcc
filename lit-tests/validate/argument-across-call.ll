; An outside function may write what an argument points to, even if the caller has only stored there.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 {{.+}}
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g()

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g()
  %v = load i32, ptr %p
  ret i32 %v
}

;--- wrong.ll
declare void @g()

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g()
  ret i32 1
}

;--- right.ll
declare void @g()

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  tail call void @g()
  %v = load i32, ptr %p
  ret i32 %v
}
