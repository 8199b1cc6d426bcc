// With constant arguments, the libraries' code folds to the answers.
// REQUIRES: llvm-22-or-later
// RUN: clang --target=nvptx64-nvidia-cuda -nogpulib -ffreestanding -O1 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -S | FileCheck %s
// RUN: clang %amdgcn -ffreestanding -O1 -emit-llvm -c %s -o %t.bc && inkpass-opt --gpu=gfx90a -S %t.bc | FileCheck %s
// RUN: inkpass-opt --gpu=gfx90a %t.bc -o %t.hsaco
using char2 = signed char __attribute__((ext_vector_type(2)));
using float2 = float __attribute__((ext_vector_type(2)));

long long __spirv_ocl_u_max(long long, long long);
int __spirv_ocl_s_min(unsigned, unsigned);
float __spirv_ocl_fclamp(float, float, float);
_Float16 __spirv_ocl_fabs(_Float16);
unsigned __spirv_UConvert_Ruint(signed char);
signed char __spirv_SConvert_Rschar_sat(int);
int __spirv_ConvertFToS_Rint_rtn(float);
char2 __spirv_IsNan(float2);
bool __spirv_FOrdLessThan(double, double);
float __spirv_Dot(float2, float2);
extern "C" float fdimf(float, float);

// This is not the `clamp` that `fclamp` means.
float clamp(float, float, float) { return 99; }

template <class T> void put(void *out, T value) { *static_cast<volatile T *>(out) = value; }

// CHECK-LABEL: @answers(
extern "C" [[clang::device_kernel]] void answers(void *out, double *angle) {
  // CHECK: store volatile i64 -1,
  put(out, __spirv_ocl_u_max(-1, 5));
  // CHECK: store volatile i32 -2,
  put(out, __spirv_ocl_s_min(-2, 5));
  // CHECK: store volatile float 1.010000e+02,
  put(out, __spirv_ocl_fclamp(7, 0, 2) + clamp(7, 0, 2));
  // CHECK: store volatile half 0xH3E00,
  put(out, __spirv_ocl_fabs(-1.5f16));
  // CHECK: store volatile i32 255,
  put(out, __spirv_UConvert_Ruint(-1));
  // CHECK: store volatile i8 127,
  put(out, __spirv_SConvert_Rschar_sat(300));
  // CHECK: store volatile i32 -2,
  put(out, __spirv_ConvertFToS_Rint_rtn(-1.25f));
  // CHECK: store volatile <2 x i8> <i8 0, i8 -1>,
  put(out, __spirv_IsNan(float2{1, __builtin_nanf("")}));
  // CHECK: store volatile i8 1,
  put(out, __spirv_FOrdLessThan(1, 2));
  // CHECK: store volatile float 1.100000e+01,
  put(out, __spirv_Dot(float2{1, 2}, float2{3, 4}));
  // CHECK: store volatile float 3.000000e+00,
  put(out, fdimf(5, 2));
  // Neither back end can compile this intrinsic.
  // CHECK-NOT: @llvm.sin.f64
  put(out, __builtin_elementwise_sin(*angle));
}
