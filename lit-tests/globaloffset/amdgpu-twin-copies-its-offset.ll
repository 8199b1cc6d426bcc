; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare i64 @_Z22__spirv_GlobalOffset_yv()

; CHECK: define i64 @row_with_offset(ptr addrspace(5) %0)
define i64 @row() {
  %y = call i64 @_Z22__spirv_GlobalOffset_yv()
  ret i64 %y
}

; CHECK:      define amdgpu_kernel void @fill_with_offset(ptr addrspace(1) %0, ptr addrspace(4) byref([3 x i32]) %1)
; CHECK-NEXT:   [[COPY:%.+]] = alloca [3 x i32], align 4, addrspace(5)
; CHECK-NEXT:   call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 4 [[COPY]], ptr addrspace(4) align 4 %1, i64 12, i1 false)
; CHECK-NEXT:   %y = call i64 @row_with_offset(ptr addrspace(5) [[COPY]])
define amdgpu_kernel void @fill(ptr addrspace(1) %out) {
  %y = tail call i64 @row()
  store i64 %y, ptr addrspace(1) %out
  ret void
}
