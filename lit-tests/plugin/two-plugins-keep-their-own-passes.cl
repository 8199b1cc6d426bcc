// RUN: clang %nvptx -O1 -fpass-plugin=%plugin -fpass-plugin=%faulty -S %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: grep '.entry warns_with_offset' %t.ptx
// RUN: clang %nvptx -O1 -fpass-plugin=%faulty -fpass-plugin=%plugin -S %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: grep '.entry warns_with_offset' %t.ptx
// CHECK: warning: this looks odd

kernel void warns(global int *out) { out[get_global_id(0)] = 1; }
