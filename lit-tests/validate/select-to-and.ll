; A `select` does not look at the arm that it leaves. An `and` is poison if either side is.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: f(i1 %a = false, i1 %b = poison)
; WRONG: before: returns i1 false
; WRONG: after: returns i1 poison
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i1 @f(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

;--- wrong.ll
define i1 @f(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

;--- right.ll
define i1 @f(i1 %a, i1 %b) {
  %frozen = freeze i1 %b
  %r = and i1 %a, %frozen
  ret i1 %r
}
