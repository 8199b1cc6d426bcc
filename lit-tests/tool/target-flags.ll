; RUN: inkpass-opt -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=ptx80 -S %s | FileCheck %s
; CHECK: target datalayout = "e-
; CHECK: target triple = "nvptx64-nvidia-cuda"
; CHECK: "target-cpu"="sm_80" "target-features"="+ptx80"

; RUN: inkpass-opt -mcpu=native -S %s | FileCheck %s --check-prefix=NATIVE --implicit-check-not='"native"'
; NATIVE: "target-cpu"=

; RUN: inkpass-opt -data-layout=E -S %s | grep 'target datalayout = "E"'
; RUN: not inkpass-opt -data-layout=z -S %s 2>&1 | FileCheck %s --check-prefix=LAYOUT
; LAYOUT: error: `-data-layout=z` is no data layout
define void @f() {
  ret void
}
