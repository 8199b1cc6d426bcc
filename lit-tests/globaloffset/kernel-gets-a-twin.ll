; RUN: inkpass-opt -passes=globaloffset -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=get_global_offset < %t.ll
; A second run changes nothing.
; RUN: inkpass-opt -passes=globaloffset -S < %t.ll | tail -n +2 > %t.twice.ll
; RUN: tail -n +2 %t.ll | diff - %t.twice.ll
target triple = "nvptx64-nvidia-cuda"

$fill = comdat any
; CHECK: $fill_with_offset = comdat any
; CHECK: @llvm.compiler.used = {{.*}} [ptr @fill, ptr @fill_with_offset]
@llvm.compiler.used = appending global [1 x ptr] [ptr @fill], section "llvm.metadata"

declare i64 @_Z17get_global_offsetj(i32)

; CHECK:      define weak_odr protected ptx_kernel void @fill(ptr %out) comdat {
; CHECK-NEXT:   store i64 0, ptr %out
; CHECK:      define weak_odr protected ptx_kernel void @fill_with_offset(ptr %0, ptr byval([3 x i32]) %1) comdat {
; CHECK-NEXT:   [[AT:%.+]] = getelementptr inbounds i32, ptr %1, i32 2
; CHECK-NEXT:   [[WORD:%.+]] = load i32, ptr [[AT]]
; CHECK-NEXT:   %z = zext i32 [[WORD]] to i64
; CHECK-NEXT:   store i64 %z, ptr %0
define weak_odr protected ptx_kernel void @fill(ptr %out) comdat {
  %unused = call i64 @_Z17get_global_offsetj(i32 0)
  %z = call i64 @_Z17get_global_offsetj(i32 2)
  store i64 %z, ptr %out
  ret void
}

; CHECK:     define ptx_kernel void @idle()
; CHECK-NOT: define
define ptx_kernel void @idle() {
  ret void
}
