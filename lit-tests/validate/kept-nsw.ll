; `b + c` may overflow where neither `a + b` nor the whole sum does, so reassociating must drop `nsw`.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 poison
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %ab = add nsw i32 %a, %b
  %r = add nsw i32 %ab, %c
  ret i32 %r
}

;--- wrong.ll
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %bc = add nsw i32 %b, %c
  %r = add nsw i32 %a, %bc
  ret i32 %r
}

;--- right.ll
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %bc = add i32 %b, %c
  %r = add i32 %a, %bc
  ret i32 %r
}
