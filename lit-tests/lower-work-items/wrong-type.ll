; RUN: not inkpass-opt -passes=lower-work-items -S %s 2>&1 | FileCheck %s
; CHECK: error: the builtin `_Z12get_group_idj` is declared as `i32 (i32)`, but its type is `i64 (i32)`
; CHECK: function: first
target triple = "nvptx64-nvidia-cuda"

declare i32 @_Z12get_group_idj(i32)

define i32 @first() {
  %x = call i32 @_Z12get_group_idj(i32 0)
  ret i32 %x
}
