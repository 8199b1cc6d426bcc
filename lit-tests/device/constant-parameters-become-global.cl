// One helper reads both a parameter and a table, so the table must move to global memory too.
// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O0 -g -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o %t.ptx && ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: FileCheck %s --implicit-check-not=.const < %t.ptx
// CHECK: .global {{.*}}weights
// CHECK: .entry pick(
// CHECK-NEXT: .ptr .global
// RUN: clang %nvptx -O0 -DSPACE=global -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o - | FileCheck %s --check-prefix=KEPT
// KEPT: .const {{.*}}weights

typedef struct { constant float *start; int count; } Span;
constant float weights[4] = {1, 2, 3, 4};
constant Span all_weights = {weights + 1, 3};

float4 read(constant float *from) { return vload4(0, from); }

#ifdef SPACE
kernel void pick(global float4 *out) { *out = read(weights); }
#else
kernel void pick(constant float *given, global float4 *out, int own) {
  Span copy = all_weights;
  *out = read(own ? copy.start : given);
}
#endif
