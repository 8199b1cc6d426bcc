; How LLVM 19's front ends mark a kernel. The back end must take its twin for one too.
; RUN: inkpass-opt -passes=gpu-lower -mcpu=sm_80 -filetype=asm %s -o - | FileCheck %s
; CHECK: .entry tile(
; CHECK: .reqntid 8
; CHECK: .entry tile_with_offset(
; CHECK: .reqntid 8
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z13get_global_idj(i32)

define void @tile(ptr addrspace(3) %shared) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr addrspace(3) %shared
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @tile, !"kernel", i32 1}
!1 = !{ptr @tile, !"reqntidx", i32 8}
