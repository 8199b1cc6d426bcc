; RUN: inkpass-opt -passes=localaccessortosharedmemory -S %s | FileCheck %s
; RUN: inkpass-opt -localaccessortosharedmemory -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: @stage_shared_mem = external addrspace(3) global [0 x i8], align 16
; CHECK-NOT: _shared_mem =

; CHECK:      define ptx_kernel void @stage(i32 noundef %a, i64 %value, i32 %b) [[ACCESS:#[0-9]+]]
; CHECK-NEXT:   [[A:%.+]] = getelementptr inbounds i8, ptr addrspace(3) @stage_shared_mem, i32 %a
; CHECK-NEXT:   [[B:%.+]] = getelementptr inbounds i8, ptr addrspace(3) @stage_shared_mem, i32 %b
; CHECK-NEXT:   store i64 %value, ptr addrspace(3) [[A]]
; CHECK-NEXT:   store i8 0, ptr addrspace(3) [[B]]
define ptx_kernel void @stage(ptr addrspace(3) noalias noundef align 16 %a, i64 %value, ptr addrspace(3) writeonly %b) memory(argmem: write) {
  store i64 %value, ptr addrspace(3) %a
  store i8 0, ptr addrspace(3) %b
  ret void
}

; CHECK: define void @helper(ptr addrspace(3) %tile)
define void @helper(ptr addrspace(3) %tile) {
  ret void
}

; CHECK: attributes [[ACCESS]] = { memory(write, inaccessiblemem: none
