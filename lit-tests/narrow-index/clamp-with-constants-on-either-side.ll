; Both operands of min and max end as i32, and a result that may be negative is sign-extended.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK:      %scaled.i32 = mul nuw nsw i32 %tid, 7
; CHECK-NEXT: %shifted.i32 = sub nsw i32 %scaled.i32, 9
; CHECK-NEXT: %low.i32 = call i32 @llvm.smax.i32(i32 -4, i32 %shifted.i32)
; CHECK-NEXT: %index.i32 = call i32 @llvm.smin.i32(i32 %low.i32, i32 10)
; CHECK-NEXT: %index.i64 = sext i32 %index.i32 to i64
; CHECK-NEXT: ret i64 %index.i64
define i64 @f() {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %item = zext i32 %tid to i64
  %scaled = mul i64 %item, 7
  %shifted = sub i64 %scaled, 9
  %low = call i64 @llvm.smax.i64(i64 -4, i64 %shifted)
  %index = call i64 @llvm.smin.i64(i64 %low, i64 10)
  ret i64 %index
}
