// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -cl-std=CL2.0 -cl-kernel-arg-info -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o %t --kernel-manifest=- \
// RUN:   | tr -d ' \n' | FileCheck %s
// Debug information serves as well.
// RUN: clang %amdgcn -cl-std=CL2.0 -g -O0 -emit-llvm -c %s -o - | inkpass-opt --gpu=gfx90a -o %t --kernel-manifest=- \
// RUN:   | tr -d ' \n' | FileCheck %s

// CHECK:      {"kind":"image","address_space":{{.}},"access":"read_only","size":8,"alignment":8,"name":"from","type":"image2d_t"},
// CHECK-SAME: {"kind":"image","address_space":{{.}},"access":"write_only",{{[^}]*}}"name":"to",
// CHECK-SAME: {"kind":"sampler",{{[^}]*}}"name":"how","type":"sampler_t"},
// CHECK-SAME: {"kind":"shared-offset",{{[^}]*}}"name":"spare","type":"float*"}],
// CHECK-SAME: "required_group_size":[8,4,1],"max_group_size":32,"static_shared_memory":128,
kernel __attribute__((reqd_work_group_size(8, 4, 1))) void flip(read_only image2d_t from, write_only image2d_t to, sampler_t how,
                                                                local float *spare) {
  local float row[32];
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  row[get_local_linear_id()] = read_imagef(from, how, at).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  write_imagef(to, at, row[31 - get_local_linear_id()] + *spare);
}
