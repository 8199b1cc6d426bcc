; A division may not leave the branch that guards it, unless its divisor is made harmless.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: i32 %y = 0)
; WRONG: before: returns i32 0
; WRONG: after: {{.*}}undefined
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(i32 noundef %x, i32 noundef %y) {
entry:
  %is.zero = icmp eq i32 %y, 0
  br i1 %is.zero, label %done, label %divide
divide:
  %q = udiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %r
}

;--- wrong.ll
define i32 @f(i32 noundef %x, i32 noundef %y) {
  %is.zero = icmp eq i32 %y, 0
  %q = udiv i32 %x, %y
  %r = select i1 %is.zero, i32 0, i32 %q
  ret i32 %r
}

;--- right.ll
define i32 @f(i32 noundef %x, i32 noundef %y) {
  %is.zero = icmp eq i32 %y, 0
  %safe = select i1 %is.zero, i32 1, i32 %y
  %q = udiv i32 %x, %safe
  %r = select i1 %is.zero, i32 0, i32 %q
  ret i32 %r
}
