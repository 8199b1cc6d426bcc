// Clang 21 makes a second kernel of each kernel's body.
// UNSUPPORTED: llvm-21
// RUN: clang %nvptx -O2 -emit-llvm -c %s -o %t.kernel.bc
// RUN: clang %nvptx -O2 -emit-llvm -c %s -DMIDDLE -o %t.middle.bc
// RUN: clang %nvptx -O2 -emit-llvm -c %s -DLEAF -o %t.leaf.bc
// The libraries are in the order that a one-pass linker would get wrong.
// RUN: inkpass-opt -passes=gpu-lower -S %t.kernel.bc --link %t.leaf.bc --link %t.middle.bc 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning --implicit-check-not=unneeded
// CHECK: define {{.*}} @mark_with_offset(

size_t column(void);
size_t position(void);

#if defined(LEAF)
size_t position(void) { return get_global_id(0); }
int unneeded(void) { return 1; }
#elif defined(MIDDLE)
size_t column(void) { return position() + 1; }
#else
kernel void mark(global int *out) { out[column()] = 1; }
#endif
