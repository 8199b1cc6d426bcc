; RUN: inkpass-opt -filetype=obj %s -o %t.o
; RUN: llvm-readelf --file-header --symbols %t.o | FileCheck %s
; CHECK: Flags: {{.*}}gfx90a
; CHECK: fill.kd
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fill(ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  store i32 1, ptr addrspace(1) %out
  ret void
}
