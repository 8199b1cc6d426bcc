; RUN: inkpass-opt -passes=localaccessortosharedmemory,localaccessortosharedmemory -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK:      define ptx_kernel void @again(i32 %tile)
; CHECK:        call void @again_callable(ptr addrspace(3) %1)
; CHECK:      define internal void @again_callable(ptr addrspace(3) %0)
; CHECK-NEXT:   call void @again_callable(ptr addrspace(3) %0)
define ptx_kernel void @again(ptr addrspace(3) %tile) {
  call ptx_kernel void @again(ptr addrspace(3) %tile)
  ret void
}
