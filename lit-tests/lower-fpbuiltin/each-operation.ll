; Each builtin becomes its plain form, and its declaration goes.
; RUN: inkpass-opt -passes=lower-fpbuiltin -S %s | FileCheck %s --implicit-check-not=llvm.fpbuiltin
target triple = "nvptx64-nvidia-cuda"

; CHECK:      %sum = fadd float %x, %y
; CHECK-NEXT: %difference = fsub float %sum, %y
; CHECK-NEXT: %product = fmul float %difference, %y
; CHECK-NEXT: %quotient = fdiv float %product, %y
; CHECK-NEXT: %rest = frem float %quotient, %y
; CHECK-NEXT: %root = call float @llvm.sqrt.f32(float %rest)
; CHECK-NEXT: ret float %root
define float @f(float %x, float %y) {
  %sum = call float @llvm.fpbuiltin.fadd.f32(float %x, float %y)
  %difference = call float @llvm.fpbuiltin.fsub.f32(float %sum, float %y)
  %product = call float @llvm.fpbuiltin.fmul.f32(float %difference, float %y)
  %quotient = call float @llvm.fpbuiltin.fdiv.f32(float %product, float %y)
  %rest = call float @llvm.fpbuiltin.frem.f32(float %quotient, float %y)
  %root = call float @llvm.fpbuiltin.sqrt.f32(float %rest)
  ret float %root
}

declare float @llvm.fpbuiltin.fadd.f32(float, float)
declare float @llvm.fpbuiltin.fsub.f32(float, float)
declare float @llvm.fpbuiltin.fmul.f32(float, float)
declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.frem.f32(float, float)
declare float @llvm.fpbuiltin.sqrt.f32(float)
