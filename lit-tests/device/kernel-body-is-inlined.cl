// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o - | FileCheck %s --implicit-check-not=.func
// CHECK: .entry fill(
// CHECK: .entry fill_with_offset(
kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
