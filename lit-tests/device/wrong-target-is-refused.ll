; REQUIRES: llvm-22-or-later
; RUN: not inkpass-opt --gpu=gfx90a -mtriple=nvptx64-nvidia-cuda %s -o %t 2>&1 | FileCheck %s --check-prefix=VENDOR
; VENDOR: is for `nvptx64-nvidia-cuda`, and `gfx90a` needs a module for `amdgcn-amd-amdhsa`
; RUN: not inkpass-opt --gpu=sm_80 -mtriple=spir64 %s -o %t 2>&1 | FileCheck %s --check-prefix=SPIR
; SPIR: is for `spir64{{.*}}`, and `sm_80` needs
; SPIR: help: compile the source with `--target=nvptx64-nvidia-cuda`
; RUN: not inkpass-opt --gpu=sm_80 %s -o %t 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: has no target triple
; RUN: not inkpass-opt --gpu=gfx90b %s -o %t 2>&1 | FileCheck %s --check-prefix=TYPO
; TYPO: `gfx90b` is no processor of `amdgcn-amd-amdhsa`
; RUN: not inkpass-opt --gpu=a100 %s -o %t 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: `a100` is no GPU that inkpass knows
; RUN: not inkpass-opt --gpu=gfx1030:xnack+ %s -o %t 2>&1 | FileCheck %s --check-prefix=SETTING
; SETTING: `gfx1030` cannot have the setting `xnack+`
; RUN: not inkpass-opt --gpu=gfx90a %s -o %t.cubin 2>&1 | FileCheck %s --check-prefix=FORM
; FORM: an image for `gfx90a` is no `.cubin`
; RUN: not inkpass-opt --gpu=sm_100 -mattr=+ptx80 -mtriple=nvptx64 %s -o %t 2>&1 | FileCheck %s --check-prefix=PTX
; PTX: `sm_100` needs `+ptx86` or later
; RUN: not inkpass-opt --gpu=sm_80 -mattr=+ptx999 -mtriple=nvptx64 %s -o %t 2>&1 | FileCheck %s --check-prefix=FUTURE
; FUTURE: LLVM knows no `+ptx999`

; SPIR's conventions become the target's, and a kernel that is called is called as a function.
; RUN: inkpass-opt --gpu=sm_100 -O0 -mtriple=nvptx64 %s -o - | FileCheck %s --check-prefix=ENTRY
; ENTRY: .version 8.6
; ENTRY-DAG: .entry inner(
; ENTRY-DAG: .entry outer(
; ENTRY-DAG: .func inner_callable
; RUN: inkpass-opt --gpu=gfx90a -O0 -mtriple=amdgcn-amd-amdhsa %s -o %t && llvm-nm -D %t | FileCheck %s --check-prefix=DESCRIPTOR
; DESCRIPTOR: inner.kd
; DESCRIPTOR: outer.kd

declare spir_func float @_Z3cosf(float)

define linkonce_odr hidden spir_kernel void @inner(ptr addrspace(1) %out, float %x) {
  %y = call spir_func float @_Z3cosf(float %x)
  store float %y, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @outer(ptr addrspace(1) %out) {
  call void @inner(ptr addrspace(1) %out, float 1.0)
  ret void
}
