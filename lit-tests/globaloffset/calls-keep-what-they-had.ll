; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)
declare i32 @__personality(...)

@other_name = alias float (i16, ...), ptr @sum

; CHECK: define cc200 float @sum_with_offset(i16 zeroext %0, ptr %1, ...) [[READS:#[0-9]+]]
define cc200 float @sum(i16 zeroext %count, ...) speculatable memory(none) {
  %x = call i64 @_Z17get_global_offsetj(i32 0)
  %result = uitofp i64 %x to float
  ret float %result
}

; CHECK-LABEL: @caller_with_offset(
; CHECK: %a = tail call ninf cc200 float (i16, ptr, ...) @sum_with_offset(i16 zeroext 1, ptr %0, i32 noundef 5) [[WRITES:#[0-9]+]] [ "tag"(i8 1) ], !fpmath
; CHECK: %b = invoke cc200 float (i16, ptr, ...) @sum_with_offset(i16 zeroext 0, ptr %0){{$}}
; CHECK-NEXT: to label %done unwind label %failed
define float @caller() personality ptr @__personality {
  %a = tail call ninf cc200 float (i16, ...) @sum(i16 zeroext 1, i32 noundef 5) memory(argmem: write) [ "tag"(i8 1) ], !fpmath !{float 2.0}
  %b = invoke cc200 float (i16, ...) @other_name(i16 zeroext 0) to label %done unwind label %failed
done:
  ret float %b
failed:
  %pad = landingpad i32 cleanup
  ret float %a
}

; CHECK-DAG: attributes [[READS]] = { memory(argmem: read) }
; CHECK-DAG: attributes [[WRITES]] = { memory(argmem: readwrite) }
