; `!tbaa.struct` says that the copy writes a `float`, so it does not overwrite the `int`.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: leaves
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define i32 @f(ptr %to, ptr %from, ptr %count) {
  store i32 7, ptr %count, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 4, i1 false), !tbaa.struct !5
  %r = load i32, ptr %count, !tbaa !3
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !4}

;--- wrong.ll
define i32 @f(ptr %to, ptr %from, ptr %count) {
  store i32 7, ptr %count, !tbaa !3
  ret i32 7
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;--- right.ll
define i32 @f(ptr %to, ptr %from, ptr %count) {
  store i32 7, ptr %count, !tbaa !3
  %v = load i32, ptr %from, !tbaa !4
  store i32 %v, ptr %to, !tbaa !4
  ret i32 7
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
