// The tool, opt with the plugin and clang with the plugin all quiet the loop and lower the kernel.
// RUN: clang --target=spir64-acme-unknown -O1 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: acme-opt -passes='quiet-loops,gpu-lower,default<O1>' -S %t.bc | FileCheck %s
// RUN: opt -load-pass-plugin=%plugin -passes='quiet-loops,gpu-lower,default<O1>' -S %t.bc | FileCheck %s
// RUN: clang --target=spir64-acme-unknown -O1 -fpass-plugin=%plugin -emit-llvm -S %s -o - | FileCheck %s

// CHECK-NOT: call {{.*}}@printf
// CHECK: define {{.*}}@fill_with_offset(
// CHECK: call i64 @__acme_local_id_x()
// CHECK-NOT: call {{.*}}@printf

// RUN: acme-opt -passes='quiet-loops<min-depth=2>' -S %t.bc | FileCheck %s --check-prefix=SHALLOW
// SHALLOW: call {{.*}}@printf

kernel void fill(global int *out, int count) {
  for (int i = 0; i < count; i++) {
    printf("%d\n", i);
    out[get_global_id(0)] += i;
  }
}
