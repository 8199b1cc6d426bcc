; RUN: inkpass-opt -passes=lower-work-items -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare i64 @_Z12get_local_idj(i32)
@table = addrspace(1) global ptr @asks

; CHECK: @asks() [[LOST:#[0-9]+]]
define i64 @asks() #0 {
  %z = call i64 @_Z12get_local_idj(i32 2)
  ret i64 %z
}

; CHECK: @through_a_pointer(ptr %function) [[LOST]]
define amdgpu_kernel void @through_a_pointer(ptr %function) #0 {
  call i64 %function()
  ret void
}

; CHECK: @idle() [[KEPT:#[0-9]+]]
define amdgpu_kernel void @idle() #0 {
  ret void
}

; CHECK: attributes [[LOST]] = { "amdgpu-no-workitem-id-y" }
; CHECK: attributes [[KEPT]] = { "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
attributes #0 = { "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
