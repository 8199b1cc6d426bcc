; Each way of calling a reader that is neither plainly direct nor plainly indirect.
; RUN: split-file %s %t
; RUN: cat %t/reader.ll %t/casts.ll | inkpass-opt -passes=globaloffset -S 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: cat %t/reader.ll %t/ifunc.ll | not inkpass-opt -passes=globaloffset -S 2>&1 | FileCheck %s --check-prefix=IFUNC
; IFUNC: error: the ifunc `picked` may lead to `origin`, which reads the global offset
; RUN: cat %t/reader.ll %t/mistyped.ll | inkpass-opt -passes=globaloffset -disable-output 2>&1 | FileCheck %s --check-prefix=TYPE
; TYPE: warning: `wrong` makes an indirect call of type `i64 (i8)`; if that reaches `origin`, a `i64 ()`
; RUN: sed 's/\[ptr @origin\]/[ptr @other]/' %t/reader.ll %t/mistyped.ll \
; RUN:   | inkpass-opt -passes=globaloffset -disable-output 2>&1 | count 0

;--- reader.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @_Z17get_global_offsetj(i32)
define internal i64 @origin() {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  ret i64 %x
}
;--- casts.ll
define ptr @same(ptr returned %pointer) {
  ret ptr %pointer
}
; CHECK-LABEL: @layered_with_offset(
; CHECK:         call i64 @origin_with_offset(ptr %0)
define i64 @layered() {
  %far = addrspacecast ptr @origin to ptr addrspace(1)
  %here = getelementptr i8, ptr addrspace(1) %far, i64 0
  %near = addrspacecast ptr addrspace(1) %here to ptr
  %back = call ptr @same(ptr %near)
  %x = call i64 %back()
  ret i64 %x
}
;--- ifunc.ll
@picked = ifunc i64 (), ptr @pick
define ptr @pick() {
  ret ptr @origin
}
define i64 @user() {
  %x = call i64 @picked()
  ret i64 %x
}
;--- mistyped.ll
; Each type has a callee and a call, so only the flow of the pointer shows the mistake.
@table = global [1 x ptr] [ptr @origin]
@rest = global { ptr, ptr } { ptr @origin, ptr @other }
define i64 @other(i8 %n) {
  ret i64 0
}
define i64 @right(ptr %function) {
  %x = call i64 %function()
  ret i64 %x
}
define i64 @wrong() {
  %function = load ptr, ptr @table
  %x = call i64 %function(i8 1)
  ret i64 %x
}
