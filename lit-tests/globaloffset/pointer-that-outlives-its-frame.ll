; RUN: not inkpass-opt -passes=globaloffset -S %s 2>&1 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(5) @llvm.amdgcn.implicit.offset()

define void @keep(ptr addrspace(5) %words, ptr %place) {
  store ptr addrspace(5) %words, ptr %place
  ret void
}

; CHECK: error: the pointer to the global offset in `leak` may outlive the frame
; CHECK: help: it leaves through `store ptr addrspace(5) %words, ptr %place
define void @leak(ptr %place) {
  %words = call ptr addrspace(5) @llvm.amdgcn.implicit.offset()
  call void @keep(ptr addrspace(5) %words, ptr %place)
  ret void
}
