; With `nsz`, a sum of zeros may have either sign.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns float -0.0
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define float @f(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}

;--- wrong.ll
define float @f(float %x, float %y) {
  %r = fadd nsz float %x, %y
  ret float %r
}

;--- right.ll
define float @f(float %x, float %y) {
  %n = fneg float %y
  %r = fsub float %x, %n
  ret float %r
}
