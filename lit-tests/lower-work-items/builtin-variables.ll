; RUN: split-file %s %t
; RUN: inkpass-opt -passes=lower-work-items -S %t/loads.ll | FileCheck %s --implicit-check-not=@__spirv_BuiltIn
; RUN: inkpass-opt -passes=globaloffset -S %t/loads.ll 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: warning: `__spirv_BuiltInGlobalInvocationId` is not defined, and hides a read
; ALONE: define i64 @any_offset_with_offset(
; RUN: not inkpass-opt -passes=lower-work-items -S %t/escapes.ll 2>&1 | FileCheck %s --check-prefix=ESCAPES
; ESCAPES: error: `__spirv_BuiltInGlobalOffset` stays
; ESCAPES: function: leak

;--- loads.ll
target triple = "nvptx64-nvidia-cuda"
@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInGlobalOffset = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInSubgroupMaxSize = external addrspace(1) constant i32

; CHECK-LABEL: @depth(
; CHECK-NOT:     {{\.[xy]\(}}
; CHECK:         call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 2)
define i64 @depth() {
  %all = load <3 x i64>, ptr addrspacecast (ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId to ptr)
  %z = extractelement <3 x i64> %all, i64 2
  ret i64 %z
}

; CHECK-LABEL: @any_offset(
; CHECK-NEXT:    [[AXIS:%.+]] = trunc i64 %axis to i32
; CHECK-NEXT:    call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 [[AXIS]])
define i64 @any_offset(i64 %axis) {
  %at = getelementptr <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalOffset, i64 0, i64 %axis
  %offset = load i64, ptr addrspace(1) %at
  ret i64 %offset
}

; CHECK-LABEL: @last_two(
; CHECK:         ctaid.y
; CHECK:         insertelement <2 x i64> poison, i64 %{{.*}}, i32 0
; CHECK:         ctaid.z
define <2 x i64> @last_two() {
  %pair = load <2 x i64>, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupId, i64 8)
  ret <2 x i64> %pair
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT:    warpsize
define i32 @lanes() {
  %lanes = load i32, ptr addrspace(1) @__spirv_BuiltInSubgroupMaxSize
  ret i32 %lanes
}
;--- escapes.ll
target triple = "nvptx64-nvidia-cuda"
@__spirv_BuiltInGlobalOffset = external addrspace(1) constant <3 x i64>
define ptr addrspace(1) @leak() {
  ret ptr addrspace(1) @__spirv_BuiltInGlobalOffset
}
