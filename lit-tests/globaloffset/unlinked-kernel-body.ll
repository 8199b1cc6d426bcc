; RUN: inkpass-opt -passes=globaloffset -disable-output %s 2>&1 | FileCheck %s
; CHECK: warning: a kernel reaches `__clang_ocl_kern_imp_inner`, which is only declared
target triple = "nvptx64-nvidia-cuda"

declare void @__clang_ocl_kern_imp_inner()

define ptx_kernel void @outer() {
  call void @__clang_ocl_kern_imp_inner()
  ret void
}
