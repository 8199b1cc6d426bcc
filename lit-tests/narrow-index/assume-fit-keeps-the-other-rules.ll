; A signed fit rules out neither a negative dividend, nor a long shift, nor INT32_MIN by -1.
; RUN: inkpass-opt -passes='function(narrow-index<assume-fit>)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: udiv i64
; CHECK: ashr i64
; CHECK: srem i64
define ptr @f(ptr %out, i64 %a, i64 %b) {
  %unsigned = udiv i64 %a, %b
  %shifted = ashr i64 %a, %b
  %rest = srem i64 %a, %b
  %at = getelementptr [8 x [8 x i8]], ptr %out, i64 %unsigned, i64 %shifted, i64 %rest
  ret ptr %at
}
