// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -Xclang -cl-ext=+all -cl-std=clc++2021 -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o %t.cubin --kernel-manifest %t.json 2>&1 \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=MANIFEST < %t.json
// RUN: clang %amdgcn -cl-std=clc++2021 -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=gfx90a -o %t.hsaco 2>&1 | FileCheck %s
// RUN: llvm-nm %t.hsaco | not grep device.init
// CHECK: warning: kernel `_GLOBAL__sub_I_{{.*}}` constructs the module's variables
// CHECK: help: launch it once
// MANIFEST: "name": "_GLOBAL__sub_I_constructors_are_left_to_the_host_cl"
struct Width {
  Width() : value(get_local_size(0)) {}
  int value;
};
global Width width;
kernel void report(global int *out) { *out = width.value; }
