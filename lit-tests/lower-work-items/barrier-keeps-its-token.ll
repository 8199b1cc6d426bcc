; Only the barrier is convergent, so the fence before it takes no token.
; RUN: inkpass-opt -passes=lower-work-items -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32) convergent

; CHECK:      call void @llvm.nvvm.membar.gl(){{$}}
; CHECK-NEXT: call void @llvm.nvvm.{{barrier.cta.sync.aligned.all|bar.sync}}(i32 0) [ "convergencectrl"(token %entry) ]
define void @meet() convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 1, i32 0) [ "convergencectrl"(token %entry) ]
  ret void
}
