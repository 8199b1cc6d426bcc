; Signed operations need a signed fit, unsigned division an unsigned one, and equality the same on both sides.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @mismatched
; CHECK: urem i64
; CHECK: sdiv i64
; CHECK: icmp eq i64
define void @mismatched(ptr %out, i32 %a, i32 %b) {
  %signed = sext i32 %a to i64
  %unsigned = zext i32 %b to i64
  %rest = urem i64 %signed, 37
  store volatile i64 %rest, ptr %out
  %third = sdiv i64 %unsigned, 3
  store volatile i64 %third, ptr %out
  %same = icmp eq i64 %signed, %unsigned
  store volatile i1 %same, ptr %out
  ret void
}

; CHECK-LABEL: @matched
; CHECK:      %third.i32 = sdiv i32 %a, 3
; CHECK-NEXT: sext i32 %third.i32 to i64
; CHECK:      %share.i32 = udiv i32 %b, %a
; CHECK-NEXT: zext i32 %share.i32 to i64
define void @matched(ptr %out, i32 %a, i32 %b) {
  %signed = sext i32 %a to i64
  %third = sdiv i64 %signed, 3
  store volatile i64 %third, ptr %out
  %dividend = zext i32 %b to i64
  %divisor = zext i32 %a to i64
  %share = udiv i64 %dividend, %divisor
  store volatile i64 %share, ptr %out
  ret void
}
