; RUN: split-file %s %t
; RUN: inkpass-opt -passes=globaloffset -S %t/kept.ll | FileCheck %s --check-prefix=KEPT
; RUN: not inkpass-opt -passes=globaloffset -S %t/refused.ll 2>&1 | FileCheck %s --check-prefix=REFUSED
; KEPT: musttail call i64 @last_with_offset(i32 %0, ptr %1)
; REFUSED: error: `first` reads the offset and makes a `musttail` call

;--- kept.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z17get_global_offsetj(i32)
define i64 @last(i32 %d) {
  %x = musttail call i64 @_Z17get_global_offsetj(i32 %d)
  ret i64 %x
}
define i64 @first(i32 %d) {
  %x = musttail call i64 @last(i32 %d)
  ret i64 %x
}

;--- refused.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z17get_global_offsetj(i32)
define i64 @first(ptr %next) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  %y = musttail call i64 %next(ptr null)
  ret i64 %y
}
