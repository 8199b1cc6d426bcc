; A counter is narrowed with its increment and its exit test, if its bound fits.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @bounded
; CHECK:      %i.i32 = phi i32 [ 0, %entry ], [ %next.i32, %loop ]
; CHECK-NEXT: %i.i64 = zext nneg i32 %i.i32 to i64
; CHECK:      %next.i32 = add nuw nsw i32 %i.i32, 1
; CHECK-NEXT: icmp eq i32 %next.i32, 1000
define void @bounded(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %out, i64 %i
  store i8 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 1000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @unbounded
; CHECK: phi i64
define void @unbounded(ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %out, i64 %i
  store i8 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
