; A builtin with no plain form stays, with one warning however often it is called.
; RUN: inkpass-opt -passes=lower-fpbuiltin -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning <%t
target triple = "nvptx64-nvidia-cuda"

; CHECK-COUNT-2: call float @llvm.fpbuiltin.rsqrt.f32
; WARNING: warning{{.*}}llvm.fpbuiltin.rsqrt.f32
define float @f(float %x) {
  %once = call float @llvm.fpbuiltin.rsqrt.f32(float %x)
  %twice = call float @llvm.fpbuiltin.rsqrt.f32(float %once)
  ret float %twice
}

declare float @llvm.fpbuiltin.rsqrt.f32(float)
