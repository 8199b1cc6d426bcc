; Counting in twos never reaches an odd number.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: loops for ever
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i8 @f(i8 %n) {
  ret i8 %n
}

;--- wrong.ll
define i8 @f(i8 %n) {
  br label %l
l:
  %i = phi i8 [0, %0], [%j, %l]
  %j = add i8 %i, 2
  %f = freeze i8 %n
  %c = icmp ne i8 %j, %f
  br i1 %c, label %l, label %e
e:
  ret i8 %j
}

;--- right.ll
define i8 @f(i8 %n) {
  %f = freeze i8 %n
  br label %l
l:
  %i = phi i8 [0, %0], [%j, %l]
  %j = add i8 %i, 1
  %c = icmp ne i8 %j, %f
  br i1 %c, label %l, label %e
e:
  ret i8 %j
}
