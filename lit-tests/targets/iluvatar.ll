; RUN: inkpass-opt -passes=gpu-lower --target-file %root/examples/targets/iluvatar.toml -S %s 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: inkpass-opt -passes=gpu-lower -S %s 2>&1 | FileCheck %s --check-prefix=WITHOUT --implicit-check-not=_with_offset
; WITHOUT: warning: `bi-iluvatar-ilurt` is no GPU that inkpass knows
; WITHOUT: --target-file
target triple = "bi-iluvatar-ilurt"

declare i64 @_Z13get_global_idj(i32)

; CHECK: define i64 @position_with_offset(ptr addrspace(5) %0)
; CHECK: @llvm.nvvm.read.ptx.sreg.ctaid.x()
define i64 @position() {
  %x = call i64 @_Z13get_global_idj(i32 0)
  ret i64 %x
}

; CHECK: define ptx_kernel void @mark_with_offset(i32 %0, ptr byval([3 x i32]) %1)
; CHECK: [[COPY:%.+]] = alloca [3 x i32], align 4, addrspace(5)
; CHECK: call i64 @position_with_offset(ptr addrspace(5) [[COPY]])
define ptx_kernel void @mark(ptr addrspace(3) %tile) {
  %x = call i64 @position()
  store i64 %x, ptr addrspace(3) %tile
  ret void
}
