; RUN: inkpass-opt -passes=gpu-lower -S %s 2>&1 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=_with_offset
; PLAIN: warning: the module defines `_Z17get_global_offsetj` with no read of the global offset
; PLAIN: help: {{.*}}lower-work-items<override>
; PLAIN: warning: the module defines `_Z27__spirv_BuiltInGlobalOffseti`
; PLAIN: warning: a call of `_Z12get_work_dimv` stays: {{.*}}`work-dim=N`
; RUN: inkpass-opt -passes='lower-work-items<override;work-dim=2>,globaloffset' -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning
; RUN: not inkpass-opt -passes='lower-work-items<work-dim=4>' -S %s 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: a launch has 1, 2 or 3 dimensions, not 4
target triple = "nvptx64-nvidia-cuda"

declare i32 @_Z12get_work_dimv()

define i64 @_Z17get_global_offsetj(i32 %axis) {
  ret i64 0
}

define i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 %axis) {
  ret i64 0
}

; CHECK-LABEL: @corner_with_offset(
; CHECK:         getelementptr inbounds i32, ptr %1, i32 2
; CHECK:         getelementptr inbounds i32, ptr %1, i32 1
define ptx_kernel void @corner(ptr %out) {
  %dimensions = call i32 @_Z12get_work_dimv()
  %last = call i64 @_Z17get_global_offsetj(i32 %dimensions)
  %y = call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 1)
  %sum = add i64 %last, %y
  store i64 %sum, ptr %out
  ret void
}
