; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s --implicit-check-not=invoke{{.}}i64
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)
declare i32 @__personality(...)

; CHECK-LABEL: @guarded(
; CHECK:         ret i64 0
; CHECK-LABEL: @guarded_with_offset(
; CHECK:         %x = zext i32
; CHECK-NEXT:    br label %done
define i64 @guarded() personality ptr @__personality {
entry:
  %x = invoke i64 @_Z17get_global_offsetj(i32 0) to label %done unwind label %failed
done:
  ret i64 %x
failed:
  %code = phi i64 [ 7, %entry ]
  %pad = landingpad i32 cleanup
  ret i64 %code
}
