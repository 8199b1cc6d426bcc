// The kernel's parameters fit, and its twin's do not.
// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -O1 -DWORDS=1022 -DTILE=1 -emit-llvm -c %s -o %t.bc
// RUN: not inkpass-opt --gpu=sm_80 %t.bc -o %t.ptx 2>&1 | FileCheck %s
// CHECK: error: kernel `large_with_offset` has 4108 bytes of parameters, and NVIDIA allows 4096
// RUN: inkpass-opt --gpu=sm_80 -mattr=+ptx81 %t.bc -o %t.cubin
// RUN: clang %nvptx -O1 -DWORDS=1 -DTILE=12289 -emit-llvm -c %s -o - | not inkpass-opt --gpu=sm_80 -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHARED
// SHARED: error: kernel `large` has 49156 bytes of static shared memory

typedef struct { int words[WORDS]; } Block;

kernel void large(global int *out, Block block) {
  local volatile int tile[TILE];
  tile[*out] = block.words[0];
  out[get_global_id(0)] = tile[0];
}
