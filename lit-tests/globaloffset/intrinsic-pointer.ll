; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s --implicit-check-not=implicit.offset
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__global_offset_zeros = internal constant [3 x i32] zeroinitializer
declare ptr @llvm.nvvm.implicit.offset()

; CHECK-LABEL: @loaded(
; CHECK-NEXT:    ret i32 0
define i32 @loaded(i64 %axis) {
  %words = call ptr @llvm.nvvm.implicit.offset()
  %at = getelementptr i32, ptr %words, i64 %axis
  %word = load i32, ptr %at
  ret i32 %word
}

; CHECK-LABEL: @returned(
; CHECK-NEXT:    ret ptr @__global_offset_zeros
; CHECK-LABEL: @returned_with_offset(
; CHECK-NEXT:    ret ptr %0
define ptr @returned() {
  %words = call ptr @llvm.nvvm.implicit.offset()
  ret ptr %words
}

declare void @__consume(ptr)

; The pointer that comes back lies in the twin's frame.
; CHECK-LABEL: @launch_with_offset(
; CHECK:         {{^}}  call void @__consume(
define ptx_kernel void @launch() {
  %words = call ptr @returned()
  tail call void @__consume(ptr %words)
  ret void
}
