; RUN: inkpass-opt '-passes=globaloffset<no-clones>' -S %s | FileCheck %s --implicit-check-not=_with_offset
; RUN: inkpass-opt -bugpoint-enable-legacy-pm -globaloffset -enable-global-offset=false -S %s | FileCheck %s --implicit-check-not=_with_offset
; RUN: inkpass-opt -passes=gpu-lower -enable-global-offset=false -S %s | FileCheck %s --implicit-check-not=_with_offset
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

; CHECK: store i64 0, ptr %out
define ptx_kernel void @fill(ptr %out) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  store i64 %x, ptr %out
  ret void
}
