; Where subnormal numbers are read as zero, a test for both classes is a comparison with zero.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i1 true
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i1 @f(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 240)
  ret i1 %r
}

;--- wrong.ll
define i1 @f(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp ueq float %x, 0.0
  ret i1 %r
}

;--- right.ll
define i1 @f(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
