; A branch or an assumption narrows what comes after it, and nothing before.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @branch
; CHECK: %early = udiv i64 %n, 3
; CHECK: icmp ult i64 %n, 1000
; CHECK: %late.i32 = udiv i32 %n.i32, 7
define i64 @branch(i64 %n) {
entry:
  %early = udiv i64 %n, 3
  %small = icmp ult i64 %n, 1000
  br i1 %small, label %then, label %else
then:
  %late = udiv i64 %n, 7
  %next = add i64 %late, 1
  ret i64 %next
else:
  ret i64 %early
}

; CHECK-LABEL: @assumption
; CHECK: %early = udiv i64 %n, 3
; CHECK: %late.i32 = udiv i32 %n.i32, 7
define i64 @assumption(i64 %n) {
  %early = udiv i64 %n, 3
  call void @may_not_return(i64 %early)
  %small = icmp ult i64 %n, 1000
  call void @llvm.assume(i1 %small)
  %late = udiv i64 %n, 7
  %next = add i64 %late, 1
  ret i64 %next
}

declare void @may_not_return(i64)
