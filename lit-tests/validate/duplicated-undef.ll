; Each use of `undef` may see another value: twice it is even, and its sum with itself need not be.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: f(i32 %x = undef)
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}

;--- wrong.ll
define i32 @f(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

;--- right.ll
define i32 @f(i32 %x) {
  %once = freeze i32 %x
  %r = add i32 %once, %once
  ret i32 %r
}
