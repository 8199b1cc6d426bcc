; RUN: inkpass-opt --gpu=gfx90a -S %s | FileCheck %s --implicit-check-not=svml
; CHECK: @llvm.compiler.used = {{.*}}[1 x ptr] [ptr @kept]
target triple = "amdgcn-amd-amdhsa"
@llvm.compiler.used = appending addrspace(1) global [2 x ptr] [ptr @__svml_fabsf2, ptr @kept], section "llvm.metadata"
declare <2 x float> @__svml_fabsf2(<2 x float>)

define void @kept() {
  ret void
}

define amdgpu_kernel void @size(ptr addrspace(1) %out, float %x) {
  %y = call float @llvm.fabs.f32(float %x) "vector-function-abi-variant"="_ZGV_LLVM_N2v_llvm.fabs.f32(__svml_fabsf2)"
  store float %y, ptr addrspace(1) %out
  ret void
}
