; The dispatch packet is no part of a kernel's frame, so a `tail` call may read it.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: a `tail` call reaches its caller's stack
; RIGHT: {{^}}2 checked, 0 not checked, 0 differ

;--- before.ll
target triple = "amdgcn-amd-amdhsa"

define i16 @read(ptr %p) {
  %v = load i16, ptr %p
  ret i16 %v
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %field
  %old = atomicrmw add ptr addrspace(1) %out, i16 %size monotonic
  ret void
}

;--- wrong.ll
target triple = "amdgcn-amd-amdhsa"

define i16 @read(ptr %p) {
  %v = load i16, ptr %p
  ret i16 %v
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %slot = alloca i16, addrspace(5)
  %copy = load i16, ptr addrspace(4) %field
  store i16 %copy, ptr addrspace(5) %slot
  %p = addrspacecast ptr addrspace(5) %slot to ptr
  %size = tail call i16 @read(ptr %p)
  %old = atomicrmw add ptr addrspace(1) %out, i16 %size monotonic
  ret void
}

;--- right.ll
target triple = "amdgcn-amd-amdhsa"

define i16 @read(ptr %p) {
  %v = load i16, ptr %p
  ret i16 %v
}

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %p = addrspacecast ptr addrspace(4) %field to ptr
  %size = tail call i16 @read(ptr %p)
  %old = atomicrmw add ptr addrspace(1) %out, i16 %size monotonic
  ret void
}
