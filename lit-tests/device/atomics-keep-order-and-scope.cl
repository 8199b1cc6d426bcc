// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -cl-std=CL2.0 -O2 -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt --gpu=sm_80 %t.bc -o - | FileCheck %s --check-prefixes=CHECK,NV
// RUN: inkpass-opt --gpu=sm_60 %t.bc -o %t.cubin
// RUN: clang %amdgcn -cl-std=CL2.0 -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=gfx90a -S | FileCheck %s --check-prefixes=CHECK,AMD

// CHECK-LABEL: relaxed(
// NV-NOT:  fence
// NV:      atom.global.add.u32
// NV-NOT:  fence
// AMD:     atomicrmw add {{.*}} syncscope("agent") monotonic
kernel void relaxed(global int *count, global int *old) { *old = atomic_add(count, 2); }

// LLVM would compile this to a relaxed `atom` alone.
// CHECK-LABEL: ordered(
// NV:      fence.{{acq_rel|release}}.cta
// NV:      atom.global.exch.b32
// NV:      fence.{{acq_rel|acquire}}.cta
// AMD:     atomicrmw xchg {{.*}} syncscope("workgroup") acq_rel
kernel void ordered(global atomic_int *lock, global int *old) {
  *old = atomic_exchange_explicit(lock, 1, memory_order_acq_rel, memory_scope_work_group);
}

// CHECK-LABEL: unknown(
// NV:      fence.sc.sys
// NV:      atom.sys.add
// NV:      fence.sc.sys
// NV:      atom.relaxed.sys{{.*}}.cas.b32
// AMD:     atomicrmw sub {{[^(]*\(1\)[^(]*}} seq_cst
// AMD:     atomicrmw umax
kernel void unknown(global atomic_uint *count, global uint *old, int order, int scope) {
  old[0] = atomic_fetch_sub_explicit(count, 3, order, scope);
  old[1] = atomic_fetch_max_explicit(count, 9, order, scope);
}

// CHECK-LABEL: acquiring(
// NV:      ld.acquire.gpu
// AMD:     load atomic {{.*}} syncscope("agent") acquire
kernel void acquiring(global atomic_int *flag, global int *old) {
  *old = atomic_load_explicit(flag, memory_order_acquire, memory_scope_device);
}
