; RUN: inkpass-opt -passes=gpu-lower %s -disable-output --report %t.html
; RUN: %browse %t.html 'rows(".entry")' 'view("Call trees")' 'rows(".call")' | FileCheck %s --implicit-check-not=twin

; CHECK:      {{^}}copy kernel
; CHECK-NEXT: {{^}}copy_with_offset kernel
; CHECK-NEXT: {{^}}copy →
; CHECK-NEXT: {{^}}copy_with_offset →

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @copy(ptr %to) {
  ret void
}

define ptx_kernel void @copy_with_offset(ptr %to, i64 %offset) {
  ret void
}
