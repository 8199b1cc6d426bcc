; Before LLVM 21 only an annotation bounds a launch, or makes a kernel of a plain function. Later ones read it as an attribute.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @bounded
; CHECK: mul nuw nsw i32 %id, 16777217
define void @bounded(ptr %out) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %item = zext i32 %id to i64
  %index = mul i64 %item, 16777217
  store i64 %index, ptr %out
  ret void
}

; CHECK-LABEL: @unbounded
; CHECK: mul {{.*}}i64
define void @unbounded(ptr %out) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %item = zext i32 %id to i64
  %index = mul i64 %item, 16777217
  store i64 %index, ptr %out
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @bounded, !"kernel", i32 1, !"maxntidx", i32 64}
!1 = !{ptr @unbounded, !"kernel", i32 1}
