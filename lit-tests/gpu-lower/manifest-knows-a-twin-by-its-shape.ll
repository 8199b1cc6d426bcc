; RUN: inkpass-opt %s -disable-output --kernel-manifest=- | grep -E '"(name|twin)"' | FileCheck %s
; CHECK:      "name": "shift",
; CHECK-NEXT: "twin": null
; CHECK-NEXT: "name": "shift_with_offset",
; CHECK-NEXT: "twin": null
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @shift(ptr %0) {
  ret void
}

define ptx_kernel void @shift_with_offset(ptr %0, i64 %1) {
  ret void
}
