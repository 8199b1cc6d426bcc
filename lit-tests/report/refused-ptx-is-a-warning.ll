; REQUIRES: llvm-22-or-later
; RUN: inkpass-opt --gpu=sm_80 %s -o %t.ptx --report %t.html 2>&1 | FileCheck %s
; RUN: FileCheck %s < %t.html
; CHECK: kernels are not measured: {{.*}}ptxas
; CHECK: bogus
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() {
  call void asm sideeffect "bogus;", ""()
  ret void
}
