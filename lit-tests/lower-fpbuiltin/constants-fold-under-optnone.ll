; The pass is required, and copes with an operation that folds away.
; RUN: inkpass-opt -passes=lower-fpbuiltin -opt-bisect-limit=0 -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: ret float 1.500000e+00
define float @f() noinline optnone {
  %half = call nnan float @llvm.fpbuiltin.fdiv.f32(float 3.0, float 2.0) "fpbuiltin-max-error"="2.5"
  ret float %half
}

declare float @llvm.fpbuiltin.fdiv.f32(float, float)
