; AMD's passes know OpenCL's mathematics, which is an outside function to the executor.
;
; RUN: inkpass-opt %s --validate -v -passes=amdgpu-simplifylib -disable-output 2>&1 | FileCheck %s

; CHECK: a call of a library function has been rewritten
; CHECK: {{^}}0 checked, 1 not checked, 0 differ

target triple = "amdgcn-amd-amdhsa"

declare float @_Z4fabsf(float) nounwind willreturn memory(none)

define float @f() {
  %size = call float @_Z4fabsf(float -7.25)
  ret float %size
}
