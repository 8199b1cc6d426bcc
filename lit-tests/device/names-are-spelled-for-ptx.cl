// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -cl-std=CL2.0 -O2 -g -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt --gpu=sm_80 %t.bc -o %t.cubin --kernel-manifest=- 2>%t.said | FileCheck %s
// CHECK-DAG: "name": "gl_tten_"
// CHECK-DAG: "name": "gl_tten__with_offset"
// CHECK-DAG: "name": "gl_tten"
// CHECK-DAG: "name": "__"
// RUN: FileCheck %s --check-prefix=SAID < %t.said
// SAID-DAG: warning: PTX cannot spell `glätten`, so the image has it as `gl_tten_`
// SAID-DAG: warning: PTX cannot spell `WARP_SZ`, so the image has it as `_WARP_SZ`
global int WARP_SZ;
static constant int maße[3] = {4, 9, 1};
kernel void glätten(global int *out) { out[get_global_id(0)] = maße[WARP_SZ]; }
kernel void gl_tten(global int *out) { *out = 1; }
kernel void _(global int *out) { *out = 2; }
