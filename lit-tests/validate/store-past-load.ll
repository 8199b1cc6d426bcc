; A store may sink below a load only if the two cannot be of one place.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: ptr %p = &[[OBJECT:obj[0-9]+]], ptr %q = &[[OBJECT]],
; WRONG: before: returns i32 1
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(ptr %p, ptr %q, ptr noalias %apart) {
  store i32 1, ptr %p
  store i32 2, ptr %apart
  %r = load i32, ptr %q
  ret i32 %r
}

;--- wrong.ll
define i32 @f(ptr %p, ptr %q, ptr noalias %apart) {
  store i32 2, ptr %apart
  %r = load i32, ptr %q
  store i32 1, ptr %p
  ret i32 %r
}

;--- right.ll
define i32 @f(ptr %p, ptr %q, ptr noalias %apart) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  store i32 2, ptr %apart
  ret i32 %r
}
