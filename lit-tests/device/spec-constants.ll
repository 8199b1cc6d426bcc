; REQUIRES: llvm-22-or-later
; RUN: inkpass-opt --gpu=sm_80 -S %s --kernel-manifest %t.json --spec-constant steps=0xffffffff \
; RUN:   --spec-constant 'ramp={0.1f, -3, true}' 2>%t.said | FileCheck %s
; RUN: FileCheck %s --check-prefix=SAID < %t.said
; SAID-NOT: warning
; SAID:     warning: the specialization constant `is_on` is fixed at its default, `1`
; SAID-NOT: warning
; RUN: tr -d ' \n' < %t.json | FileCheck %s --check-prefix=MANIFEST
; MANIFEST:      {"name":"tune::steps","value":"4294967295","is_default":false},
; MANIFEST-SAME: {"name":"is_on","value":"1","is_default":true},
; MANIFEST-SAME: {"name":"ramp","value":"0.1,-3,1","is_default":false}

; RUN: not inkpass-opt --gpu=sm_80 -S %s --spec-constant step=1 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: error: the module reads no specialization constant `step`
; NAME: help: it reads `is_on`, `ramp`, `tune::steps`
; RUN: not inkpass-opt --gpu=sm_80 -S %s --spec-constant ramp=1,2 2>&1 | FileCheck %s --check-prefix=COUNT
; COUNT: error: `1,2` is no value for `ramp`: it has 3 numbers, and 2 are given
; COUNT: help: its default is `2.5,7,0`
; RUN: not inkpass-opt --gpu=sm_80 -S %s --spec-constant ramp=1,70000,0 2>&1 | FileCheck %s --check-prefix=RANGE
; RANGE: `70000` is no `i16`
; RUN: not inkpass-opt --gpu=sm_80 -S %s --spec-constant ramp=1e50,7,0 2>&1 | FileCheck %s --check-prefix=HUGE
; HUGE: `1e50` is no `float`
target triple = "nvptx64-nvidia-cuda"

%Ramp = type { float, i16, i8 }
@_ZN4tuneL5stepsE = internal addrspace(1) constant { i32 } { i32 8 }
@_ZL5is_on = internal addrspace(1) constant { i8 } { i8 1 }
@_ZL4ramp = internal addrspace(1) constant { %Ramp } { %Ramp { float 2.5, i16 7, i8 0 } }

declare i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr, ptr, ptr)
declare i1 @_Z37__sycl_getScalar2020SpecConstantValueIbET_PKcPKvS4_(ptr, ptr, ptr)
declare void @_Z40__sycl_getComposite2020SpecConstantValueI4RampET_PKcPKvS5_(ptr sret(%Ramp), ptr, ptr, ptr)

; CHECK: store volatile i32 -1,
; CHECK: store volatile i1 true,
; CHECK: store %Ramp { float 0x3FB99999A0000000, i16 -3, i8 1 },
define ptx_kernel void @tuned(ptr %out) {
  %steps = call i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr null, ptr addrspacecast (ptr addrspace(1) @_ZN4tuneL5stepsE to ptr), ptr null)
  store volatile i32 %steps, ptr %out
  %is_on = call i1 @_Z37__sycl_getScalar2020SpecConstantValueIbET_PKcPKvS4_(ptr null, ptr addrspacecast (ptr addrspace(1) @_ZL5is_on to ptr), ptr null)
  store volatile i1 %is_on, ptr %out
  call void @_Z40__sycl_getComposite2020SpecConstantValueI4RampET_PKcPKvS5_(ptr sret(%Ramp) %out, ptr null, ptr addrspacecast (ptr addrspace(1) @_ZL4ramp to ptr), ptr null)
  ret void
}
