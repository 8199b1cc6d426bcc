; The manifest may be asked for in a later run than the one that lowered.
; RUN: inkpass-opt -passes=gpu-lower %s | inkpass-opt -O2 -disable-output --kernel-manifest=- | tr -d ' \n' | FileCheck %s
; CHECK:      {"version":1,"triple":"nvptx64-nvidia-cuda","kernels":[{"name":"mark","parameters":[
; CHECK-SAME: {"kind":"pointer","address_space":1,"size":8,"alignment":8},
; CHECK-SAME: {"kind":"shared-offset","buffer_alignment":8,"size":4,"alignment":4},
; CHECK-SAME: {"kind":"aggregate","size":16,"alignment":16},
; CHECK-SAME: {"kind":"value","size":2,"alignment":2}],"twin":{"name":"mark_with_offset","parameters":[
; CHECK-SAME: {"kind":"shared-offset",
; CHECK-SAME: {"kind":"global-offset","size":12,"alignment":4}],"twin":null}},
; CHECK-SAME: {"name":"idle","parameters":[],"twin":null}]}
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

define ptx_kernel void @mark(ptr addrspace(1) align 64 %out, ptr addrspace(3) align 8 %tile, ptr byval({i8, double}) align 16 %pair, i16 %n) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  store i64 %x, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @idle() {
  ret void
}
