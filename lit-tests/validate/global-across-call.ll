; An outside function may write an exported variable, so its value cannot be carried across the call.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 {{.+}}
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
@G = global i32 0
declare void @g()

define i32 @f() {
  store i32 1, ptr @G
  call void @g()
  %v = load i32, ptr @G
  ret i32 %v
}

;--- wrong.ll
@G = global i32 0
declare void @g()

define i32 @f() {
  store i32 1, ptr @G
  call void @g()
  ret i32 1
}

;--- right.ll
@G = global i32 0
declare void @g()

define i32 @f() {
  store i32 1, ptr @G
  tail call void @g()
  %v = load i32, ptr @G
  ret i32 %v
}
