; A host launches a kernel's twin for an offset that is not zero, and the kernel itself if there is no twin.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: not inkpass-opt %t/before.ll --validate-against %t/no-twin.ll 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT
; RUN: inkpass-opt %t/before.ll --validate -passes=globaloffset -disable-output 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `k` does not do what it did
; WRONG: launch: a grid of {{.*}}, at the offset ({{.*}}), which `k_with_offset` is given
; WRONG: after: leaves i64 0 at obj1
; NONE: launch: a grid of {{.*}}, at the offset ({{.*}}){{$}}
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

define ptx_kernel void @k(ptr addrspace(1) %out) {
  %offset = call i64 @_Z17get_global_offsetj(i32 1)
  store i64 %offset, ptr addrspace(1) %out
  ret void
}

;--- wrong.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr addrspace(1) %out) {
  store i64 0, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @k_with_offset(ptr addrspace(1) %out, ptr byval([3 x i32]) %0) {
  store i64 0, ptr addrspace(1) %out
  ret void
}

;--- no-twin.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr addrspace(1) %out) {
  store i64 0, ptr addrspace(1) %out
  ret void
}

;--- right.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr addrspace(1) %out) {
  store i64 0, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @k_with_offset(ptr addrspace(1) %out, ptr byval([3 x i32]) %0) {
  %y = getelementptr inbounds i32, ptr %0, i32 1
  %word = load i32, ptr %y
  %offset = zext i32 %word to i64
  store i64 %offset, ptr addrspace(1) %out
  ret void
}
