; RUN: split-file %s %t
; RUN: inkpass-opt -passes=gpu-lower %t/program.ll --link %t/vendor.ll -S | FileCheck %s --implicit-check-not=get_global_id
; CHECK-DAG: define ptx_kernel void @draw_with_offset(
; CHECK-DAG: define linkonce_odr i64 @row_with_offset(
; With no lowering to come, the library is all that there is.
; RUN: inkpass-opt %t/program.ll --link %t/vendor.ll -S | FileCheck %s --check-prefix=PLAIN
; PLAIN: define i64 @_Z13get_global_idj(

;--- vendor.ll
target triple = "nvptx64-nvidia-cuda"
define i64 @_Z13get_global_idj(i32 %axis) {
  ret i64 7
}
define linkonce_odr i64 @row() {
  %y = call i64 @_Z13get_global_idj(i32 1)
  ret i64 %y
}
;--- program.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @row()
define ptx_kernel void @draw(ptr %out) {
  %y = call i64 @row()
  store i64 %y, ptr %out
  ret void
}
