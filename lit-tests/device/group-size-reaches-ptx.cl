// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O2 -DX=256 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o - | FileCheck %s
// CHECK: .entry tile(
// CHECK: .reqntid 256, 4, 1
// CHECK: .entry tile_with_offset(
// CHECK: .reqntid 256, 4, 1
// RUN: clang %nvptx -O2 -DX=512 -emit-llvm -c %s -o - | not inkpass-opt --gpu=sm_80 -o %t 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: clang %amdgcn -O2 -DX=512 -emit-llvm -c %s -o - | not inkpass-opt --gpu=gfx90a -o %t 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: error: kernel `tile` requires groups of 2048 work-items, and a GPU allows 1024
__attribute__((reqd_work_group_size(X, 4, 1))) kernel void tile(global int *out) { out[get_global_id(0)] = 1; }
