; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(5) @llvm.amdgcn.implicit.offset()

define ptr addrspace(5) @next(ptr addrspace(5) %word) {
  %slot = alloca ptr addrspace(5), addrspace(5)
  store ptr addrspace(5) %word, ptr addrspace(5) %slot
  %same = load ptr addrspace(5), ptr addrspace(5) %slot
  %after = getelementptr i32, ptr addrspace(5) %same, i32 1
  ret ptr addrspace(5) %after
}

; CHECK-LABEL: @second(
; CHECK-NEXT:    %words = alloca [3 x i32], align 4, addrspace(5)
; CHECK-NEXT:    store [3 x i32] zeroinitializer, ptr addrspace(5) %words
; CHECK-NEXT:    %at = call ptr addrspace(5) @next(
define i32 @second() {
  %words = call ptr addrspace(5) @llvm.amdgcn.implicit.offset()
  %at = tail call ptr addrspace(5) @next(ptr addrspace(5) %words)
  %word = load i32, ptr addrspace(5) %at
  ret i32 %word
}
