; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

; CHECK-LABEL: @fourth_with_offset(
; CHECK-NEXT:    ret i64 0
define i64 @fourth() {
  %none = call i64 @_Z17get_global_offsetj(i32 3)
  ret i64 %none
}

; CHECK-LABEL: @any_with_offset(
; CHECK-NEXT:    [[VALID:%.+]] = icmp ult i32 %0, 3
; CHECK-NEXT:    [[INDEX:%.+]] = select i1 [[VALID]], i32 %0, i32 0
; CHECK-NEXT:    getelementptr inbounds i32, ptr %1, i32 [[INDEX]]
; CHECK-NEXT:    [[WORD:%.+]] = load i32
; CHECK-NEXT:    select i1 [[VALID]], i32 [[WORD]], i32 0
define i64 @any(i32 %dimension) {
  %some = call i64 @_Z17get_global_offsetj(i32 %dimension)
  ret i64 %some
}
