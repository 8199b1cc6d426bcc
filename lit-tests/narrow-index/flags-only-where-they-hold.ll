; A flag is on the i32 form only if it is true there.
; REQUIRES: llvm-20-or-later
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK:      %unsigned.i32 = add nuw i32 %a, %a
; CHECK-NEXT: %wraps.i32 = mul i32 %unsigned.i32, 3
; CHECK-NEXT: %low.i32 = and i32 %wraps.i32, -2
; CHECK-NEXT: %odd.i32 = or disjoint i32 %low.i32, 1
; CHECK-NEXT: %less.i32 = icmp ult i32 %odd.i32, 5
define i1 @f(i32 range(i32 0, -2147483648) %a) {
  %x = zext i32 %a to i64
  %unsigned = add nuw nsw i64 %x, %x
  %wraps = mul nuw nsw i64 %unsigned, 3
  %low = and i64 %wraps, 4294967294
  %odd = or disjoint i64 %low, 1
  %less = icmp samesign ult i64 %odd, 5
  ret i1 %less
}
