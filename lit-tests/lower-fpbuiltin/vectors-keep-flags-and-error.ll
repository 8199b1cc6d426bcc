; Fast-math flags stay, and the allowed error becomes !fpmath.
; RUN: inkpass-opt -passes=lower-fpbuiltin -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK:      fdiv nnan arcp <4 x float> %x, %y, !fpmath ![[DIVISION:[0-9]+]]
; CHECK-NEXT: call fast <4 x float> @llvm.sqrt.v4f32(<4 x float> %quotient), !fpmath ![[ROOT:[0-9]+]]
; CHECK-DAG:  ![[DIVISION]] = !{float 2.500000e+00}
; CHECK-DAG:  ![[ROOT]] = !{float 3.000000e+00}
define <4 x float> @f(<4 x float> %x, <4 x float> %y) {
  %quotient = call nnan arcp <4 x float> @llvm.fpbuiltin.fdiv.v4f32(<4 x float> %x, <4 x float> %y) "fpbuiltin-max-error"="2.5"
  %root = call fast <4 x float> @llvm.fpbuiltin.sqrt.v4f32(<4 x float> %quotient) "fpbuiltin-max-error"="3.0"
  ret <4 x float> %root
}

declare <4 x float> @llvm.fpbuiltin.fdiv.v4f32(<4 x float>, <4 x float>)
declare <4 x float> @llvm.fpbuiltin.sqrt.v4f32(<4 x float>)
