; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx-nvidia-cuda"

declare i32 @_Z17get_global_offsetj(i32)

; CHECK-LABEL: @first_with_offset(
; CHECK:         %x = load i32
; CHECK-NEXT:    ret i32 %x
define i32 @first() {
  %x = call i32 @_Z17get_global_offsetj(i32 0)
  ret i32 %x
}
