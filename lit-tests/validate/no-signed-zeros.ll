; The function's attribute frees the sign of zero, and nothing else.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns float 0.0
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define float @f(float %x) "no-signed-zeros-fp-math"="true" {
  %r = fadd float %x, 0.0
  ret float %r
}

;--- wrong.ll
define float @f(float %x) "no-signed-zeros-fp-math"="true" {
  ret float 0.0
}

;--- right.ll
define float @f(float %x) "no-signed-zeros-fp-math"="true" {
  ret float %x
}
