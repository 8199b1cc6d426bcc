target triple = "nvptx64-nvidia-cuda"

declare ptr @llvm.nvvm.implicit.offset()

define ptx_kernel void @fill(ptr %out) "target-cpu"="sm_80" {
  %offsets = call ptr @llvm.nvvm.implicit.offset()
  %x = load i32, ptr %offsets
  store i32 %x, ptr %out
  ret void
}
