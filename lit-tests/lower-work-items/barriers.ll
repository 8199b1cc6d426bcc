; RUN: inkpass-opt -passes=lower-work-items -mtriple=nvptx64-nvidia-cuda -S %s 2>%t | FileCheck %s --check-prefixes=CHECK,NV
; RUN: inkpass-opt -passes=lower-work-items -mtriple=amdgcn-amd-amdhsa -S %s 2>%t | FileCheck %s --check-prefixes=CHECK,AMD
; RUN: FileCheck %s --check-prefix=WARN < %t

declare void @_Z7barrierj(i32)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

; CHECK-LABEL: @group(
; NV-NEXT:       call void @llvm.nvvm.{{barrier.cta.sync.aligned.all|bar.sync}}(i32 0)
; AMD-NEXT:      fence syncscope("workgroup") release
; AMD-NEXT:      call void @llvm.amdgcn.s.barrier()
; AMD-NEXT:      fence syncscope("workgroup") acquire
; CHECK-NEXT:    ret
define void @group() {
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @device(
; NV-NEXT:       call void @llvm.nvvm.membar.gl()
; AMD-NEXT:      fence syncscope("agent") release
define void @device() {
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 1, i32 0)
  ret void
}

; CHECK-LABEL: @unknown_memory_scope(
; NV-NEXT:       call void @llvm.nvvm.membar.sys()
; AMD-NEXT:      fence release
define void @unknown_memory_scope(i32 %scope) {
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 %scope, i32 0)
  ret void
}

; CHECK-LABEL: @sub_group(
; NV:            [[MEMBERS:%.+]] = trunc i64 {{.*}} to i32
; NV-NEXT:       call void @llvm.nvvm.bar.warp.sync(i32 [[MEMBERS]])
; AMD-NEXT:      fence syncscope("workgroup") release
; AMD-NEXT:      call void @llvm.amdgcn.wave.barrier()
; AMD-NEXT:      fence syncscope("workgroup") acquire
; CHECK-NEXT:    ret
define void @sub_group() {
  call void @_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 0)
  ret void
}

; CHECK-LABEL: @unknown_execution_scope(
; CHECK-NEXT:    switch i32 %scope, label %[[OTHER:.+]] [
; CHECK-NEXT:      i32 4, label
; CHECK-NEXT:      i32 2, label %[[GROUP:.+]]
; CHECK-NEXT:      i32 3, label %[[SUB_GROUP:.+]]
; CHECK:       {{^}}[[OTHER]]:
; CHECK-NEXT:    call void @llvm.trap()
; CHECK:       {{^}}[[GROUP]]:
; CHECK:         {{barrier.cta.sync|bar.sync|s.barrier}}
; CHECK:       {{^}}[[SUB_GROUP]]:
; CHECK:         {{bar.warp.sync|wave.barrier}}
define void @unknown_execution_scope(i32 %scope) {
  call void @_Z22__spirv_ControlBarrieriii(i32 %scope, i32 2, i32 0)
  ret void
}

; CHECK-LABEL: @whole_device(
; CHECK-NEXT:    call void @_Z22__spirv_ControlBarrieriii(i32 1
; WARN: warning: a call of `_Z22__spirv_ControlBarrieriii` stays
; WARN: function: whole_device
define void @whole_device() {
  call void @_Z22__spirv_ControlBarrieriii(i32 1, i32 1, i32 0)
  ret void
}
