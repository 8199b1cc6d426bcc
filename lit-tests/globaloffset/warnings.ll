; RUN: inkpass-opt -passes=globaloffset -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=warning:
; RUN: inkpass-opt -passes=globaloffset -disable-output -mtriple=spir64 %s 2>&1 | FileCheck %s --check-prefix=TRIPLE
; TRIPLE: warning: `spir64{{.*}}` is no GPU that inkpass knows, so the pass changes nothing
target triple = "nvptx64-nvidia-cuda"

; CHECK: warning: `_Z13get_global_idj` is not defined, and hides a read
; CHECK: help: run `lower-work-items` first
declare i64 @_Z13get_global_idj(i32)
; CHECK: warning: a kernel reaches `elsewhere`
; CHECK: help: link the device program first
declare void @elsewhere()
; CHECK: warning: a kernel reaches `by_pointer`
declare void @by_pointer(i8)
declare void @unreached()
declare void @__nv_builtin()
declare void @_Z15__spirv_ocl_minv()
declare i32 @vprintf(ptr, ptr)

@table = global ptr @by_pointer

define void @no_kernel() {
  call void @unreached()
  ret void
}

define ptx_kernel void @launch(ptr %function) {
  call i64 @_Z13get_global_idj(i32 0)
  call void @elsewhere()
  call void @elsewhere()
  call void %function(i8 0)
  call void @__nv_builtin()
  call void @_Z15__spirv_ocl_minv()
  call i32 @vprintf(ptr null, ptr null)
  ret void
}
