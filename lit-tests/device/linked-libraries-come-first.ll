; REQUIRES: llvm-22-or-later
; RUN: split-file %s %t
; RUN: inkpass-opt --gpu=sm_80 -O0 -S %t/program.ll --link %t/first.ll --link %t/second.ll | FileCheck %s --implicit-check-not=@unused
; The user's `cos` serves the forwarded call too, and has the same state as the function that came in before it.
; CHECK:     @visible = addrspace(1) global
; CHECK:     @calls = internal addrspace(1) global
; CHECK-NOT: @calls{{.*}} =
; CHECK-DAG: define ptx_kernel void @wave_with_offset(
; CHECK-DAG: ret float 4.200000e+01

; RUN: inkpass-opt --gpu=sm_80 -S %t/program.ll --link %t/first.ll -passes='function(narrow-index)' --report %t/report.html -stats 2>&1 \
; RUN:   | FileCheck %s --check-prefix=STATS
; STATS: 1 globaloffset - kernels given a twin
; RUN: grep gpu-builtins %t/report.html > /dev/null

; RUN: inkpass-opt -passes='gpu-kernels,gpu-math,gpu-retarget<gpu=sm_75>,gpu-internalize' -S %t/first.ll 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: define internal float @_Z3cosf(
; ALONE: "target-cpu"="sm_75"

;--- program.ll
target triple = "nvptx64-nvidia-cuda"
@visible = addrspace(1) global i32 0
declare float @_Z15__spirv_ocl_cosf(float)
declare void @count()
define ptx_kernel void @wave(ptr addrspace(1) %out) {
  call void @count()
  %y = call float @_Z15__spirv_ocl_cosf(float 1.0)
  store float %y, ptr addrspace(1) %out
  ret void
}
;--- first.ll
target triple = "nvptx64-nvidia-cuda"
@calls = internal addrspace(1) global i64 0
declare i64 @_Z13get_global_idj(i32)
define void @count() {
  store i64 1, ptr addrspace(1) @calls
  ret void
}
define float @_Z3cosf(float %x) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr addrspace(1) @calls
  ret float 42.0
}
define ptx_kernel void @unused() {
  ret void
}
;--- second.ll
target triple = "nvptx64-nvidia-cuda"
define float @_Z3cosf(float %x) {
  ret float 7.0
}
