; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

define ptx_kernel void @inner(ptr %out) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  store i64 %x, ptr %out
  ret void
}

; CHECK-LABEL: @outer_with_offset(
; CHECK-NEXT:  {{^}}  call ptx_kernel void @inner_with_offset(ptr %0, ptr byval([3 x i32]) %1)
define void @outer(ptr %out) {
  tail call ptx_kernel void @inner(ptr %out)
  ret void
}
