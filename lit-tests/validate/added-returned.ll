; A function must return the parameter that is `returned`.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: a function does not return the argument that is `returned`
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(i32 %x, i32 %y) {
  ret i32 %x
}

;--- wrong.ll
define i32 @f(i32 %x, i32 returned %y) {
  ret i32 %x
}

;--- right.ll
define i32 @f(i32 returned %x, i32 %y) {
  ret i32 %x
}
