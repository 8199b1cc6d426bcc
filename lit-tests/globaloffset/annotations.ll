; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

; CHECK: @sample_with_offset({{.*}} !kernel_arg_addr_space [[SPACES:![0-9]+]] !kernel_arg_name [[NAMES:![0-9]+]]
define ptx_kernel void @sample(i64 %image) !kernel_arg_addr_space !{i32 1} !kernel_arg_name !{!"image"} {
  call i64 @_Z17get_global_offsetj(i32 0)
  ret void
}

; CHECK-DAG: !{ptr @sample_with_offset, !"rdoimage", i32 0}
; CHECK-DAG: [[SPACES]] = !{i32 1, i32 0}
; CHECK-DAG: [[NAMES]] = !{!"image", !"__global_offset"}
!nvvm.annotations = !{!0}
!0 = !{ptr @sample, !"rdoimage", i32 0}
