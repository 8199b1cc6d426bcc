; RUN: inkpass-opt -passes=narrow-index,inline -pass-remarks-missed='.*' -disable-output %s 2>&1 | FileCheck %s
; RUN: inkpass-opt -passes=narrow-index,inline -pass-remarks='.*' -disable-output %s 2>&1 | count 0
; CHECK: remark: {{.*}} `mul` stays in 64 bits
; CHECK: remark: {{.*}} 'never' not inlined into 'f'
target triple = "nvptx64-nvidia-cuda"

declare void @elsewhere(ptr)

define void @f(ptr %p, i64 %a, i64 %b) {
  %index = mul i64 %a, %b
  %place = getelementptr i32, ptr %p, i64 %index
  call void @elsewhere(ptr %place)
  call void @never()
  ret void
}

define void @never() noinline {
  ret void
}
