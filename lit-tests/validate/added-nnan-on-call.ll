; `nnan` on a call makes poison of a NaN that the callee returns.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns float poison
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare float @g(float)

define float @f(float %x) {
  %r = call float @g(float %x)
  ret float %r
}

;--- wrong.ll
declare float @g(float)

define float @f(float %x) {
  %r = call nnan float @g(float %x)
  ret float %r
}

;--- right.ll
declare float @g(float)

define float @f(float %x) {
  %r = tail call float @g(float %x)
  ret float %r
}
