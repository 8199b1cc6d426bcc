; Sums and products need not fit where nothing looks at their high bits.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @truncated
; CHECK-NEXT: %product.i32 = mul i32 %a, %b
; CHECK-NEXT: %sum.i32 = add i32 %product.i32, 1
; CHECK-NEXT: %low = trunc i32 %sum.i32 to i16
define i16 @truncated(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul nsw i64 %x, %y
  %sum = add i64 %product, 4294967297
  %low = trunc i64 %sum to i16
  ret i16 %low
}

; CHECK-LABEL: @also_stored
; CHECK: mul i64
; CHECK: add i64
define i32 @also_stored(ptr %out, i32 %a) {
  %x = zext i32 %a to i64
  %product = mul i64 %x, %x
  %sum = add i64 %product, 1
  store i64 %sum, ptr %out
  %low = trunc i64 %sum to i32
  ret i32 %low
}
