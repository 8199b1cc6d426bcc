// RUN: clang %amdgcn -O0 -emit-llvm -c %s -o - | not inkpass-opt --gpu=gfx90a -o %t 2>&1 | FileCheck %s
// CHECK: error: nothing defines `square`
// CHECK: help: {{.*}}make it `static` or compile with `-fgnu89-inline`
// RUN: clang %amdgcn -O0 -fgnu89-inline -emit-llvm -c %s -o - | inkpass-opt --gpu=gfx90a -o %t
inline float square(float x) { return x * x; }
kernel void squares(global float *data) { *data = square(*data); }
