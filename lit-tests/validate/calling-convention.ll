; A call must have the calling convention of its callee.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: a call has another calling convention than its callee
; RIGHT: {{^}}2 checked, 0 not checked, 0 differ

;--- before.ll
define fastcc i32 @g(i32 %x) {
  ret i32 %x
}

define i32 @f(i32 %x) {
  %r = call fastcc i32 @g(i32 %x)
  ret i32 %r
}

;--- wrong.ll
define fastcc i32 @g(i32 %x) {
  ret i32 %x
}

define i32 @f(i32 %x) {
  %r = call i32 @g(i32 %x)
  ret i32 %r
}

;--- right.ll
define fastcc i32 @g(i32 %x) {
  ret i32 %x
}

define i32 @f(i32 %x) {
  ret i32 %x
}
