; A range holds unless the value is poison, so it says nothing once that is frozen.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s --implicit-check-not=.i32
target triple = "nvptx64-nvidia-cuda"

; CHECK: udiv i64
define i64 @f(i64 range(i64 0, 100) %n) {
  %frozen = freeze i64 %n
  %third = udiv i64 %frozen, 3
  %next = add i64 %third, 1
  ret i64 %next
}
