; RUN: inkpass-opt -passes=lower-work-items -mtriple=nvptx64-nvidia-cuda -S %s 2>%t | FileCheck %s --check-prefixes=CHECK,NV
; RUN: inkpass-opt -passes=lower-work-items -mtriple=amdgcn-amd-amdhsa -S %s 2>%t | FileCheck %s --check-prefixes=CHECK,AMD
; RUN: FileCheck %s --check-prefix=WARN < %t

declare void @_Z7barrierj(i32)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

; CHECK-LABEL: @group(
; NV-NEXT:       call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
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

; CHECK-LABEL: @subgroup(
; CHECK-NEXT:    call void @_Z22__spirv_ControlBarrieriii(i32 3
; WARN: warning: a call of `_Z22__spirv_ControlBarrieriii` stays
; WARN: function: subgroup
define void @subgroup() {
  call void @_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 0)
  ret void
}
