; RUN: inkpass-opt -passes=lower-work-items -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z14get_local_sizej(i32)

; CHECK-LABEL: @row(
; CHECK-NEXT:    call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
; CHECK-NEXT:    [[GROUP:%.+]] = zext
; CHECK-NEXT:    call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
; CHECK-NEXT:    [[SIZE:%.+]] = zext
; CHECK-NEXT:    call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
; CHECK-NEXT:    [[LOCAL:%.+]] = zext
; CHECK-NEXT:    [[START:%.+]] = mul nuw nsw i64 [[GROUP]], [[SIZE]]
; CHECK-NEXT:    [[ID:%.+]] = add nuw nsw i64 [[START]], [[LOCAL]]
; CHECK-NEXT:    [[OFFSET:%.+]] = call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 1)
; CHECK-NEXT:    %y = add i64 [[ID]], [[OFFSET]]
; CHECK-NEXT:    ret i64 %y
define i64 @row() {
  %unused = call i64 @_Z13get_global_idj(i32 0)
  %y = call i64 @_Z13get_global_idj(i32 1)
  ret i64 %y
}

; CHECK-LABEL: @outside(
; CHECK-NEXT:    %sum = add i64 0, 1
define i64 @outside() {
  %id = call i64 @_Z13get_global_idj(i32 3)
  %size = call i64 @_Z14get_local_sizej(i32 -1)
  %sum = add i64 %id, %size
  ret i64 %sum
}

; CHECK: declare i64 @_Z27__spirv_BuiltInGlobalOffseti(i32) [[PURE:#[0-9]+]]
; CHECK: attributes [[PURE]] = { nounwind willreturn memory(none) }
