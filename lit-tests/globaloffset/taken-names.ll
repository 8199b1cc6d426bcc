; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
; RUN: sed 's/define i64 @read/define ptx_kernel void @read/; s/ret i64 %x/ret void/' %s > %t.ll
; RUN: not inkpass-opt -passes=globaloffset -S %t.ll 2>&1 | FileCheck %s --check-prefix=KERNEL
; KERNEL: error: kernel `read` cannot have its twin: the name `read_with_offset` is taken
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)
@read_with_offset = global i32 0

; CHECK: define i64 @read_with_offset_1(ptr %0)
define i64 @read() {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  ret i64 %x
}

; CHECK: define internal void @unnamed.1_with_offset(ptr %0)
define internal void @0() {
  call i64 @_Z17get_global_offsetj(i32 0)
  ret void
}
