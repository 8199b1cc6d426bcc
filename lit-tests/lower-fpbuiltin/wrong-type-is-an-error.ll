; RUN: not inkpass-opt -passes=lower-fpbuiltin -S %s 2>&1 | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: error{{.*}}llvm.fpbuiltin.fadd.f32{{.*}} is declared as {{.*}}float (float, i32)
; CHECK: mixed
define float @mixed(float %x) {
  %sum = call float @llvm.fpbuiltin.fadd.f32(float %x, i32 1)
  ret float %sum
}

declare float @llvm.fpbuiltin.fadd.f32(float, i32)
