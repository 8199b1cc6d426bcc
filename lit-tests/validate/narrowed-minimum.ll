; That a minimum fits in 32 bits is not enough to take it there: both operands must fit.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: before: returns i64 1000
; WRONG: {{^}}1 checked, 0 not checked, 1 differ
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i64 @f(i64 %x) {
  %r = call i64 @llvm.umin.i64(i64 %x, i64 1000)
  ret i64 %r
}

;--- wrong.ll
define i64 @f(i64 %x) {
  %low = trunc i64 %x to i32
  %min = call i32 @llvm.umin.i32(i32 %low, i32 1000)
  %r = zext i32 %min to i64
  ret i64 %r
}

;--- right.ll
define i64 @f(i64 %x) {
  %fits = call i64 @llvm.umin.i64(i64 %x, i64 4294967295)
  %low = trunc i64 %fits to i32
  %min = call i32 @llvm.umin.i32(i32 %low, i32 1000)
  %r = zext i32 %min to i64
  ret i64 %r
}
