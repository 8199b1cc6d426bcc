; One value of `x` in 2^32 makes this true. The search works it out from the constants.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i1 false
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i1 @f(i32 %x) {
  %m = mul i32 %x, 12345
  %r = icmp eq i32 %m, 777
  ret i1 %r
}

;--- wrong.ll
define i1 @f(i32 %x) {
  ret i1 false
}

;--- right.ll
define i1 @f(i32 %x) {
  %m = mul i32 %x, -12345
  %r = icmp eq i32 %m, -777
  ret i1 %r
}
