// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -emit-llvm -c %s -o %t.nv.bc && clang %amdgcn -O2 -emit-llvm -c %s -o %t.amd.bc
// RUN: rm -rf %t.empty %t.old && mkdir -p %t.empty %t.old && touch %t.old/ocml.bc %t.old/oclc_isa_version_90a.bc

// RUN: not inkpass-opt --gpu=sm_80 --libclc-path=%t.empty %t.nv.bc -o %t.ptx 2>&1 | FileCheck %s --check-prefix=LIBCLC
// LIBCLC: error: nothing defines `sqrt(float)`
// LIBCLC: help: found no libclc in `{{.*}}.empty`; install Debian's `libclc-22`
// RUN: not env CUDA_PATH=%t.empty inkpass-opt --gpu=sm_80 %t.nv.bc -o %t.ptx 2>&1 | FileCheck %s --check-prefix=CUDA
// CUDA: error: nothing defines `__nv_sqrtf`
// CUDA: help: found no libdevice in `{{.*}}.empty`; install the CUDA toolkit or PyPI's `nvidia-cuda-nvcc-cu12`
// RUN: not inkpass-opt --gpu=gfx90a --rocm-path=%t.empty %t.amd.bc -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=ROCM
// ROCM: help: found no device libraries of ROCm in `{{.*}}.empty`; install ROCm, or conda-forge's `rocm-device-libs`
// RUN: not env ROCM_PATH=%t.old inkpass-opt --gpu=gfx90a %t.amd.bc -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: are too old for code object version 6
// RUN: not env ROCM_PATH=%t.old inkpass-opt --gpu=gfx942 %t.amd.bc -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=PROCESSOR
// PROCESSOR: are too old for `gfx942`

// RUN: inkpass-opt -v --gpu=gfx1030 %t.amd.bc -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT-DAG: note: using `{{.*}}/oclc_isa_version_1030.bc`
// EXACT-DAG: oclc_abi_version_600.bc
// EXACT-DAG: oclc_wavefrontsize64_off.bc
// EXACT-DAG: oclc_finite_only_off.bc
// EXACT-DAG: oclc_unsafe_math_off.bc
// EXACT-DAG: ld.lld
// RUN: clang %amdgcn -O2 -mcode-object-version=5 -cl-finite-math-only -cl-denorms-are-zero -emit-llvm -c %s -o - \
// RUN:   | inkpass-opt -v --gpu=gfx90a -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=LOOSE
// LOOSE-DAG: oclc_abi_version_500.bc
// LOOSE-DAG: oclc_wavefrontsize64_on.bc
// LOOSE-DAG: oclc_daz_opt_on.bc
// LOOSE-DAG: oclc_finite_only_on.bc

// No output replaces one.
// RUN: not inkpass-opt --gpu=gfx90a --rocm-path=%t.old %t.amd.bc -S -o %t.old/ocml.bc 2>&1 | FileCheck %s --check-prefix=KEPT
// KEPT: error: {{.*}}ocml.bc` is an input, and would be replaced

// libdevice is told to be exact.
// RUN: inkpass-opt --gpu=sm_80 %t.nv.bc -o - | FileCheck %s --check-prefix=PTX --implicit-check-not=approx
// PTX: sqrt.rn.f32
#ifdef __NVPTX__
kernel void root(global float *data) { *data = sqrt(*data); }
#else
kernel void root(global float *data) { *data = cbrt(*data); }
#endif
