// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -emit-llvm -c %s -o %t.bc && clang %nvptx -O2 -DLIBRARY -emit-llvm -c %s -o %t.library.bc
// RUN: inkpass-opt --gpu=sm_80 %t.bc --link %t.library.bc -o %t.ptx 2>&1 | FileCheck %s
// CHECK: warning: `twice` is called as `i32 (i32)`, but its type is `float (float)`

// RUN: not inkpass-opt --gpu=sm_80 %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=SOURCE
// SOURCE: help: if this is source code, compile it to IR first
#ifdef LIBRARY
float twice(float x) { return 2 * x; }
#else
int twice(int);
kernel void doubles(global int *data) { *data = twice(*data); }
#endif
