// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -DN=16000 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o - | FileCheck %s --check-prefix=FITS
// FITS: .const {{.*}} primes[
// RUN: clang %nvptx -O2 -DN=16385 -emit-llvm -c %s -o %t.bc && inkpass-opt --gpu=sm_80 %t.bc -o %t.cubin
// RUN: inkpass-opt --gpu=sm_80 %t.bc -o - | FileCheck %s --check-prefix=MOVED
// MOVED: .global {{.*}} primes[
constant int primes[N] = {2, 3, 5, 7};
kernel void pick(global int *at) { *at = primes[*at]; }
