; RUN: inkpass-opt -passes=localaccessortosharedmemory,globaloffset -S %s --kernel-manifest %t.before | FileCheck %s --check-prefix=BEFORE
; RUN: inkpass-opt -passes=globaloffset,localaccessortosharedmemory -S %s --kernel-manifest %t.after | FileCheck %s --check-prefix=AFTER
; RUN: diff %t.before %t.after
; BEFORE: @mark_with_offset(i32 %0, ptr addrspace(4) byref([3 x i32]) %1)
; BEFORE: ptr addrspace(3) @mark_shared_mem, i32 %0
; AFTER: @mark_with_offset(i32 %0, ptr addrspace(4) byref([3 x i32]) %1)
; AFTER: ptr addrspace(3) @mark_with_offset_shared_mem, i32 %0
target triple = "amdgcn-amd-amdhsa"

declare i64 @_Z17get_global_offsetj(i32)

define amdgpu_kernel void @mark(ptr addrspace(3) %tile) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  store i64 %x, ptr addrspace(3) %tile
  ret void
}
