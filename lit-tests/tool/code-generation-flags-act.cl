// REQUIRES: llvm-22-or-later
// RUN: clang -O2 -emit-llvm -c %nvptx %s -o %t.bc
// RUN: inkpass-opt --gpu=sm_80 %t.bc | FileCheck %s --implicit-check-not=ftz
// RUN: inkpass-opt --gpu=sm_80 %t.bc -denormal-fp-math-f32=preserve-sign | FileCheck %s --check-prefix=FLUSH
// RUN: inkpass-opt -filetype=asm %t.bc -denormal-fp-math-f32=preserve-sign | FileCheck %s --check-prefix=FLUSH
// RUN: not inkpass-opt %t.bc -disable-builtin=nothing 2>&1 | FileCheck %s --check-prefix=BUILTIN
// RUN: not inkpass-opt %t.bc -aa-pipeline=nothing 2>&1 | FileCheck %s --check-prefix=ALIAS

// CHECK: add.rn.f32
// FLUSH: add.rn.ftz.f32
// BUILTIN: error: `nothing` is no library function
// ALIAS: error: `nothing` is no list of alias analyses

kernel void add(global float *p) { p[0] += p[1]; }
