// RUN: clang %nvptx -gline-tables-only -O0 -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt -passes=globaloffset -S %t.bc | FileCheck %s --implicit-check-not=DILocalVariable

// CHECK: define {{.*}} @origin_with_offset({{.*}} !dbg [[OWN:![0-9]+]]
// CHECK: load i32, {{.*}} !dbg [[AT:![0-9]+]]
// CHECK: [[AT]] = !DILocation(line: [[#@LINE+1]], column: 30, scope: [[OWN]])
size_t origin(void) { return get_global_offset(0); }
