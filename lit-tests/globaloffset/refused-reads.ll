; RUN: split-file %s %t
; RUN: not inkpass-opt -passes=globaloffset -S %t/type.ll 2>&1 | FileCheck %s --check-prefix=TYPE
; RUN: not inkpass-opt -passes=globaloffset -S %t/address.ll 2>&1 | FileCheck %s --check-prefix=ADDRESS
; RUN: not inkpass-opt -passes=globaloffset -S %t/mismatch.ll 2>&1 | FileCheck %s --check-prefix=MISMATCH
; TYPE: error: the builtin `_Z17get_global_offsetj` is declared as `i16 (i32)`, but its type is `i64 (i32)`
; ADDRESS: error: the address of `_Z17get_global_offsetj` is taken
; ADDRESS: function: hand_out
; MISMATCH: error: `careless` calls `read`, a `i64 ()` that reads the offset, as a `i64 (i32)`

;--- type.ll
target triple = "nvptx64-nvidia-cuda"
declare i16 @_Z17get_global_offsetj(i32)

;--- address.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z17get_global_offsetj(i32)
define ptr @hand_out() {
  ret ptr @_Z17get_global_offsetj
}

;--- mismatch.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z17get_global_offsetj(i32)
define i64 @read() {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  ret i64 %x
}
define i64 @careless() {
  %x = call i64 @read(i32 1)
  ret i64 %x
}
