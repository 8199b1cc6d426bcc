; RUN: inkpass-opt -passes=gpu-lower %s -disable-output --report %t.html
; RUN: %browse '%t.html#view=calls' 'rows(".call")' 'click("button.who", "even")' 'rows(".call")' | FileCheck %s

; CHECK:      ▾ kernel kernel_with_offset
; CHECK-NEXT: ▾ even even_with_offset
; CHECK-NEXT: ▾ odd odd_with_offset
; CHECK-NEXT: even recursive even_with_offset
; CHECK-NEXT: log shared

; Folded.
; CHECK-NEXT: ▾ kernel
; CHECK-NEXT: ▸ even
; CHECK-NEXT: log shared

target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z13get_global_idj(i32)
declare void @log(i64)

define ptx_kernel void @kernel() {
  %id = call i64 @even()
  call void @log(i64 %id)
  ret void
}

define i64 @even() {
  %id = call i64 @odd()
  ret i64 %id
}

define i64 @odd() {
  call i64 @even()
  %id = call i64 @_Z13get_global_idj(i32 0)
  ret i64 %id
}
