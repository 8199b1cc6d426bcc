; The pass is optional.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: udiv i64
define i64 @f(i32 %a) noinline optnone {
  %x = zext i32 %a to i64
  %third = udiv i64 %x, 3
  ret i64 %third
}
