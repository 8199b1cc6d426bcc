// DEFINE: %{clang} = clang -O1 -g -fpass-plugin=%faulty -c %s -o %t.o
// RUN: %{clang} -DNAME=warns 2>&1 | FileCheck %s --check-prefix=WARNS
// RUN: %{clang} -DNAME=warns -Wno-backend-plugin 2>&1 | count 0
// WARNS: warning: this looks odd
// WARNS: 1 warning generated

// RUN: not %{clang} -DNAME=fails 2>&1 | FileCheck %s --check-prefixes=FAILS,WHERE,CLANG
// RUN: not %{clang} -DNAME=panics 2>&1 | FileCheck %s --check-prefixes=PANICS,WHERE,CLANG
// RUN: not test -e %t.o
// RUN: clang -O1 -g -DNAME=panics -emit-llvm -c %s -o %t.bc
// RUN: not opt -load-pass-plugin=%faulty -passes=misbehave -disable-output %t.bc 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=PANICS,WHERE
// FAILS: error: this cannot be done
// PANICS-NOT: thread
// PANICS: error: panicked: this is a bug
// WHERE: pass: function(misbehave)
// WHERE: source: {{.*}}diagnostics.cpp:[[@LINE+2]]
// CLANG: 1 error generated
extern "C" void NAME() {}
