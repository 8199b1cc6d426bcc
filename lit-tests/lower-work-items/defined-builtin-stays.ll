; RUN: inkpass-opt -passes=lower-work-items -S %s | FileCheck %s --implicit-check-not=nvvm
target triple = "nvptx64-nvidia-cuda"

define i64 @_Z12get_local_idj(i32 %dimension) {
  ret i64 5
}

; CHECK: %x = call i64 @_Z12get_local_idj(i32 0)
define i64 @first() {
  %x = call i64 @_Z12get_local_idj(i32 0)
  ret i64 %x
}
