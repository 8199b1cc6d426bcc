; RUN: split-file %s %t
; RUN: inkpass-opt '-passes=globaloffset<single-entry>' -S %t/plain.ll --kernel-manifest %t/json \
; RUN:   | FileCheck %s --implicit-check-not=define --implicit-check-not=at_zero
; RUN: FileCheck %s --check-prefix=MANIFEST --implicit-check-not=global-offset < %t/json
; RUN: inkpass-opt -passes=globaloffset --single-entry -S %t/plain.ll | FileCheck %s --implicit-check-not=define
; RUN: not inkpass-opt '-passes=globaloffset<single-entry>' -S %t/pointer.ll 2>&1 | FileCheck %s --check-prefix=POINTER
; RUN: not inkpass-opt '-passes=globaloffset<single-entry;no-clones>' -S %t/plain.ll 2>&1 | FileCheck %s --check-prefix=BOTH

; CHECK-DAG: @llvm.used = {{.*}} [ptr @fill]
; CHECK-DAG: define ptx_kernel void @fill(ptr %0, ptr byval([3 x i32]) {{.*}}"inkpass-global-offset"
; CHECK-DAG: define ptx_kernel void @idle(ptr %out)
; CHECK-DAG: define internal i64 @inner_with_offset(
; A helper that a function other than a kernel reaches keeps its zeroed copy.
; CHECK-DAG: define i64 @exported()
; CHECK-DAG: define {{.*}}i64 @exported_with_offset(
; CHECK-DAG: define internal i64 @common()
; CHECK-DAG: define internal i64 @common_with_offset(

; MANIFEST: "name": "fill"
; MANIFEST: "kind": "global-offset"
; MANIFEST: "twin": null
; POINTER: error: kernel `fill` cannot gain a parameter
; BOTH: error: {{.*}}`no-clones` drops it

;--- plain.ll
target triple = "nvptx64-nvidia-cuda"
@llvm.used = appending global [1 x ptr] [ptr @fill], section "llvm.metadata"

declare i64 @_Z17get_global_offsetj(i32)

define internal i64 @common() {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  ret i64 %x
}

define internal i64 @inner() {
  %x = call i64 @common()
  ret i64 %x
}

define i64 @exported() {
  %x = call i64 @common()
  ret i64 %x
}

define ptx_kernel void @fill(ptr %out) {
  %x = call i64 @inner()
  store i64 %x, ptr %out
  ret void
}

define ptx_kernel void @idle(ptr %out) {
  ret void
}

;--- pointer.ll
target triple = "nvptx64-nvidia-cuda"
@table = global ptr @fill

declare i64 @_Z17get_global_offsetj(i32)

define ptx_kernel void @fill(ptr %out) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  store i64 %x, ptr %out
  ret void
}
