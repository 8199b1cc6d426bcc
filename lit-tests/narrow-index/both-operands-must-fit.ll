; Each result fits in 32 bits, and one operand does not.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s --implicit-check-not=.i32
target triple = "nvptx64-nvidia-cuda"

; CHECK: call i64 @llvm.umin.i64
; CHECK: urem i64
; CHECK: lshr i64
; CHECK: icmp ult i64
define void @f(ptr %out, i16 %a, i64 range(i64 0, 4294967297) %large) {
  %small = zext i16 %a to i64
  %least = call i64 @llvm.umin.i64(i64 %small, i64 %large)
  store volatile i64 %least, ptr %out
  %rest = urem i64 %large, 37
  store volatile i64 %rest, ptr %out
  %high = lshr i64 %large, 28
  store volatile i64 %high, ptr %out
  %below = icmp ult i64 %large, 2
  store volatile i1 %below, ptr %out
  ret void
}
