// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -g -O2 -emit-llvm -c %s -o %t.bc
// RUN: rm -f %t.ptx %t.json
// RUN: not inkpass-opt --gpu=sm_80 %t.bc -o %t.ptx --kernel-manifest %t.json 2>&1 | FileCheck %s
// RUN: not ls %t.ptx && not ls %t.json
// RUN: not inkpass-opt --gpu=sm_80 -O0 -S %t.bc --error-format=json 2>&1 | FileCheck %s --check-prefix=JSON
// JSON: "kind":"unresolved"

__attribute__((overloadable)) float4 amd_mystery(float4, uint);
float elsewhere(float);
extern constant int table[4];

// CHECK:      error: nothing defines 4 of the functions and variables that the kernels use
// CHECK:      `amd_mystery(float vector[4], unsigned int)`, which kernel `first` reaches at {{.*}}.cl:[[#@LINE+6]]:
// CHECK-NEXT: `elsewhere`, which kernel `second` reaches at {{.*}}.cl:[[#@LINE+8]]:
// CHECK-NEXT: `get_work_dim()`, which kernel `second`
// CHECK-NEXT: `table`, which kernel `second`
// CHECK-DAG:  help: no such builtin is in inkpass, libclc or libdevice
// CHECK-DAG:  help: {{.*}} give `--work-dim=N`
__attribute__((noinline)) float4 helper(float4 x) { return amd_mystery(x, 1); }
kernel void first(global float4 *data) { data[get_global_id(0)] = helper(*data); }
// CHECK-DAG:  help: name the module that defines it with `--link`
kernel void second(global float *data) { *data = elsewhere(table[get_work_dim()]); }
// Nothing reaches this one, so it is not missed.
float unused(float x) { return amd_mystery(x, 2).x; }
