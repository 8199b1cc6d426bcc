; A shift by 32 is defined in i64 and poison in i32.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @up_to_32
; CHECK: lshr i64
define i64 @up_to_32(i32 %a, i32 range(i32 0, 33) %b) {
  %value = zext i32 %a to i64
  %amount = zext i32 %b to i64
  %result = lshr i64 %value, %amount
  ret i64 %result
}

; CHECK-LABEL: @up_to_31
; CHECK: lshr exact i32 %a, %b
define i64 @up_to_31(i32 %a, i32 range(i32 0, 32) %b) {
  %value = zext i32 %a to i64
  %amount = zext i32 %b to i64
  %result = lshr exact i64 %value, %amount
  ret i64 %result
}
