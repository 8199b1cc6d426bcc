; A volatile `memset` may become volatile stores, which gives no answer. It may not vanish.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: leaves i32 1 at obj{{[0-9]+}}
; RIGHT: {{^}}0 checked, 1 not checked, 0 differ

;--- before.ll
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

;--- wrong.ll
define void @f(ptr %p) {
  ret void
}

;--- right.ll
define void @f(ptr %p) {
  store volatile i32 0, ptr %p, align 1
  ret void
}
