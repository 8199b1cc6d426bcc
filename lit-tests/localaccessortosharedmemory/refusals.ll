; RUN: split-file %s %t
; RUN: not inkpass-opt -passes=localaccessortosharedmemory -S %t/name.ll 2>&1 | FileCheck %s --check-prefix=NAME
; RUN: not inkpass-opt -passes=localaccessortosharedmemory -S %t/address.ll 2>&1 | FileCheck %s --check-prefix=ADDRESS
; NAME: error: kernel `stage` takes local memory, but the name `stage_shared_mem` is taken
; ADDRESS: error: kernel `stage` takes local memory, but its address is taken

;--- name.ll
target triple = "nvptx64-nvidia-cuda"
@stage_shared_mem = global i32 0
define ptx_kernel void @stage(ptr addrspace(3) %tile) {
  ret void
}

;--- address.ll
target triple = "nvptx64-nvidia-cuda"
@table = global ptr @stage
define ptx_kernel void @stage(ptr addrspace(3) %tile) {
  ret void
}
