; INT32_MIN by -1 is defined in i64 and not in i32, even for a remainder.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @possible
; CHECK: srem i64
; CHECK: sdiv i64
define i32 @possible(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %rest = srem i64 %x, %y
  %quotient = sdiv i64 %x, %y
  %sum = add i64 %rest, %quotient
  %low = trunc i64 %sum to i32
  ret i32 %low
}

; CHECK-LABEL: @excluded
; CHECK: srem i32 %a, %b
define i64 @excluded(i32 range(i32 -2147483647, -2147483648) %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %rest = srem i64 %x, %y
  ret i64 %rest
}
