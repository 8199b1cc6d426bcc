; Two casts are not worth one operation, and are worth two.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @one
; CHECK-NEXT: and i64 %n, 255
define i64 @one(i64 %n) {
  %low = and i64 %n, 255
  ret i64 %low
}

; CHECK-LABEL: @two
; CHECK-NEXT: %n.i32 = trunc i64 %n to i32
; CHECK-NEXT: and i32 %n.i32, 255
define i64 @two(i64 %n) {
  %low = and i64 %n, 255
  %scaled = mul i64 %low, 3
  ret i64 %scaled
}
