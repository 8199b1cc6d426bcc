// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o %t.ptx --kernel-manifest=- | FileCheck %s
// RUN: clang %amdgcn -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=gfx90a -o %t.hsaco --kernel-manifest=- | FileCheck %s
// CHECK: "buffer_alignment": 2,
// CHECK: "buffer_alignment": 16,
// RUN: grep '.extern .shared .align 16' %t.ptx
kernel void stage(local short *marks, local void *scratch, global float4 *data) {
  *marks = 1;
  *(local float4 *)scratch = *data;
}
