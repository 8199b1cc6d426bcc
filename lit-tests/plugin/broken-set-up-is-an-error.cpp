// RUN: env FAULT=set-up not clang -fpass-plugin=%faulty -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SET-UP
// RUN: clang -emit-llvm -c %s -o %t.bc
// RUN: env FAULT=set-up not opt -load-pass-plugin=%faulty -passes=misbehave -disable-output %t.bc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SET-UP
// SET-UP: error: panicked: the set-up has a bug

// RUN: env FAULT=pipeline not clang -fpass-plugin=%faulty -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PIPELINE
// PIPELINE: error: unknown pass `misbehav`
// PIPELINE: did you mean `misbehave`?

void f() {}
