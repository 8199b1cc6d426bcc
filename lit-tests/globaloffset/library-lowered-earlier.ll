; RUN: split-file %s %t
; RUN: inkpass-opt -passes='gpu-lower,default<O2>' %t/library.ll -o %t/library.bc
; RUN: not inkpass-opt -passes=gpu-lower %t/program.ll --link %t/library.bc -S 2>&1 | FileCheck %s -DLEVEL=error
; RUN: llvm-link --only-needed %t/program.ll %t/library.bc | not inkpass-opt -passes=gpu-lower -S 2>&1 | FileCheck %s -DLEVEL=error
; An earlier release left no record, only the clone.
; RUN: inkpass-opt -passes=gpu-lower -S %t/library.ll | grep -v '^!' > %t/unrecorded.ll
; RUN: inkpass-opt -passes=gpu-lower %t/program.ll --link %t/unrecorded.ll -S 2>&1 | FileCheck %s -DLEVEL=warning
; CHECK: [[LEVEL]]: kernel `draw` reaches `column`, whose global offset an earlier run of `globaloffset` has set to zero
; Lowered together, they can be lowered again.
; RUN: inkpass-opt -passes=gpu-lower %t/program.ll --link %t/library.ll | inkpass-opt -passes=gpu-lower -disable-output 2>&1 | count 0

;--- library.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z13get_global_idj(i32)
define i64 @column() {
  %x = call i64 @_Z13get_global_idj(i32 0)
  ret i64 %x
}
;--- program.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @column()
define ptx_kernel void @draw(ptr %out) {
  %x = call i64 @column()
  store i64 %x, ptr %out
  ret void
}
