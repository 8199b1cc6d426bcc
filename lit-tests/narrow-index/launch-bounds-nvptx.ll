; The product fits for 64 work-items, and not for 1024.
; REQUIRES: llvm-21-or-later
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @bounded
; CHECK: mul nuw nsw i32 %id, 16777217
define ptx_kernel void @bounded(ptr %out) "nvvm.maxntid"="64" {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %item = zext i32 %id to i64
  %index = mul i64 %item, 16777217
  store i64 %index, ptr %out
  ret void
}

; CHECK-LABEL: @unbounded
; CHECK: mul i64
define ptx_kernel void @unbounded(ptr %out) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %item = zext i32 %id to i64
  %index = mul i64 %item, 16777217
  store i64 %index, ptr %out
  ret void
}
