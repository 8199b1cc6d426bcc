// RUN: not clang -O1 -fpass-plugin=%faulty -Xclang -fdebug-pass-manager -emit-llvm -c %s -o %t.bc 2>&1 \
// RUN:   | FileCheck %s
// RUN: clang -O1 -emit-llvm -c %s -o %t.bc
// RUN: not opt -load-pass-plugin=%faulty -passes='function(misbehave,instcombine)' -debug-pass-manager \
// RUN:   -disable-output %t.bc 2>&1 | FileCheck %s
// CHECK: Running pass: misbehave
// CHECK-NOT: Running pass:
// CHECK: error: the pipeline left invalid IR
// CHECK-NOT: Running pass: InstCombinePass
extern "C" void breaks() {}
