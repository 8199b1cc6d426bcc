; Zeroed, @moved equals @fixed. The two must keep their addresses, by which a clone tells them apart.
; RUN: inkpass-opt -passes='globaloffset,default<O2>,mergefunc' -S %s | FileCheck %s
; CHECK: @steps = {{.*}}[ptr @fixed, ptr @moved]
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)
@steps = global [2 x ptr] [ptr @fixed, ptr @moved]

define internal i64 @fixed(i64 %i) unnamed_addr {
  %scaled = mul i64 %i, 24
  %place = xor i64 %scaled, 5
  ret i64 %place
}

define internal i64 @moved(i64 %i) unnamed_addr {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  %shifted = add i64 %i, %x
  %scaled = mul i64 %shifted, 24
  %place = xor i64 %scaled, 5
  ret i64 %place
}

define i64 @step(ptr %function, i64 %i) {
  %place = call i64 %function(i64 %i)
  ret i64 %place
}
