; Along x, neither a global id nor one with an offset fits. Along y, only the offset stops it.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @x
; CHECK: mul i64
; CHECK: add i64
define i64 @x() {
  %ctaid = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %ntid = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %group = zext i32 %ctaid to i64
  %size = zext i32 %ntid to i64
  %item = zext i32 %tid to i64
  %first = mul i64 %group, %size
  %id = add i64 %first, %item
  ret i64 %id
}

; CHECK-LABEL: @y
; CHECK: %first.i32 = mul nuw nsw i32 %ctaid, %ntid
; CHECK: %id.i32 = add nuw nsw i32 %first.i32, %tid
; CHECK: %moved = add i64 %id.i64, %offset
define i64 @y(i32 %word) {
  %ctaid = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %ntid = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %group = zext i32 %ctaid to i64
  %size = zext i32 %ntid to i64
  %item = zext i32 %tid to i64
  %offset = zext i32 %word to i64
  %first = mul i64 %group, %size
  %id = add i64 %first, %item
  %moved = add i64 %id, %offset
  ret i64 %moved
}
