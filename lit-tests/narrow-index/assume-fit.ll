; What an index is computed from is narrowed on the word of the user, and nothing else is.
; RUN: inkpass-opt -passes='function(narrow-index<assume-fit>)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @transpose
; CHECK: %row.i32 = sdiv i32 %flat.i32, %width.i32
; CHECK: %column.i32 = srem i32 %flat.i32, %width.i32
; CHECK: %index.i64 = sext i32 %index.i32 to i64
; CHECK: %value = mul i64 %seed, %flat
define void @transpose(ptr %out, i64 %flat, i64 %width, i64 %seed) {
  %row = sdiv i64 %flat, %width
  %column = srem i64 %flat, %width
  %start = mul i64 %column, %width
  %index = add i64 %start, %row
  %at = getelementptr i64, ptr %out, i64 %index
  %value = mul i64 %seed, %flat
  store i64 %value, ptr %at
  ret void
}
