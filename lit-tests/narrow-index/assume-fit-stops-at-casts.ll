; LLVM writes `(int)hash` as a pair of shifts. That promises nothing about `hash`.
; RUN: inkpass-opt -passes='function(narrow-index<assume-fit>)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: %hash = mul i64
; CHECK: store i64 %hash
define ptr @f(ptr %out, i64 %key) {
  %square = mul i64 %key, %key
  %hash = mul i64 %square, 31
  store i64 %hash, ptr %out
  %high = shl i64 %hash, 32
  %index = ashr exact i64 %high, 32
  %at = getelementptr i8, ptr %out, i64 %index
  ret ptr %at
}
