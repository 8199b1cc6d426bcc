; The `willreturn` of a call holds for all that its callee calls.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns
; RIGHT: {{^}}2 checked, 0 not checked, 0 differ

;--- before.ll
declare void @g()
define void @b() {
  call void @g()
  ret void
}

define void @f() {
  call void @b() willreturn
  ret void
}

;--- wrong.ll
declare void @g()
define void @b() {
  call void @g()
  ret void
}

define void @f() willreturn {
  ret void
}

;--- right.ll
declare void @g()
define void @b() {
  call void @g()
  ret void
}

define void @f() willreturn {
  call void @b() willreturn
  ret void
}
