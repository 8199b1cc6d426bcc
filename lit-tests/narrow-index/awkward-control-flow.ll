; Repeated edges, unreachable code and the result of an invoke.
; RUN: inkpass-opt -passes='function(narrow-index)' -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @edges
; CHECK: phi i32 [ %a, %entry ], [ %a, %entry ], [ 7, %other ], [ %itself.i32, %dead ]
define i32 @edges(i32 %a) {
entry:
  %x = zext i32 %a to i64
  switch i32 %a, label %other [ i32 1, label %join
                                i32 2, label %join ]
other:
  br label %join
dead:
  %itself = add i64 %itself, 1
  br label %join
join:
  %merged = phi i64 [ %x, %entry ], [ 7, %other ], [ %x, %entry ], [ %itself, %dead ]
  %next = add i64 %merged, 1
  %low = trunc i64 %next to i32
  ret i32 %low
}

; CHECK-LABEL: @unwinding
; CHECK: %merged = phi i64
define i64 @unwinding() personality ptr null {
entry:
  %small = invoke range(i64 0, 100) i64 @get() to label %join unwind label %caught
caught:
  %pad = landingpad { ptr, i32 } cleanup
  br label %join
join:
  %merged = phi i64 [ %small, %entry ], [ 0, %caught ]
  %next = add i64 %merged, 1
  %twice = mul i64 %next, 2
  ret i64 %twice
}

declare i64 @get()
