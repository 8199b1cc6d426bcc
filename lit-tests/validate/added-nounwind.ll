; An outside function may throw where nothing catches.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: an exception leaves what is `nounwind`
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g()

define void @f() {
  call void @g()
  ret void
}

;--- wrong.ll
declare void @g()

define void @f() {
  call void @g() nounwind
  ret void
}

;--- right.ll
declare void @g()

define void @f() {
  call void @g() cold
  ret void
}
