; Each volatile store to an exported variable is seen from outside.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: makes a volatile store (ptr &@G, i32 2)
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
@G = global i32 0

define void @f() {
  store volatile i32 1, ptr @G
  store volatile i32 2, ptr @G
  ret void
}

;--- wrong.ll
@G = global i32 0

define void @f() {
  store volatile i32 2, ptr @G
  ret void
}

;--- right.ll
@G = global i32 0

define void @f() {
  %x = add i32 1, 1
  store volatile i32 1, ptr @G
  store volatile i32 %x, ptr @G
  ret void
}
