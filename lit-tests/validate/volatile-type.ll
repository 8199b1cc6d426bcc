; A volatile store may change its type, but not its bits.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: makes a volatile store (ptr &obj{{[0-9]+}}, float 1.0)
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define void @f(ptr %p, float %x) {
  %i = bitcast float %x to i32
  store volatile i32 %i, ptr %p
  ret void
}

;--- wrong.ll
define void @f(ptr %p, float %x) {
  store volatile float 1.0, ptr %p
  ret void
}

;--- right.ll
define void @f(ptr %p, float %x) {
  store volatile float %x, ptr %p
  ret void
}
