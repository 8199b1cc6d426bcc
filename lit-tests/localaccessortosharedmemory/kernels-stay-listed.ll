; All kernels change at once, and keep their places in a list.
; RUN: inkpass-opt -passes=localaccessortosharedmemory -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: @llvm.used = appending global [3 x ptr] [ptr @second, ptr @plain, ptr @first]
@llvm.used = appending global [3 x ptr] [ptr @second, ptr @plain, ptr @first], section "llvm.metadata"

; CHECK: @first(i32 noundef %a, ptr nonnull %out, i32 %b)
define ptx_kernel void @first(ptr addrspace(3) noundef align 8 %a, ptr nonnull %out, ptr addrspace(3) writeonly %b) {
  ret void
}

; CHECK: @second(i32 %tile)
define ptx_kernel void @second(ptr addrspace(3) %tile) {
  ret void
}

define ptx_kernel void @plain() {
  ret void
}
