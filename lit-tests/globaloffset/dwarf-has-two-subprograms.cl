// RUN: clang %amdgcn -g -O0 -cl-std=CL2.0 -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt -passes=gpu-lower -filetype=obj %t.bc -o %t.o
// RUN: llvm-dwarfdump --verify --quiet %t.o
// Each symbol's own address starts a subprogram and a sequence of lines.
// RUN: ld.lld -shared %t.o -o %t.so
// RUN: llvm-nm --print-size %t.so | grep _Z6column > %t.txt
// RUN: llvm-dwarfdump --name=column --show-children %t.so >> %t.txt
// RUN: llvm-dwarfdump --debug-line %t.so >> %t.txt
// RUN: FileCheck %s < %t.txt

// CHECK: [[#%.16x,ORIGINAL:]] [[#%.16x,ORIGINAL_SIZE:]] {{.}} _Z6columni{{$}}
// CHECK: [[#%.16x,CLONE:]] [[#%.16x,CLONE_SIZE:]] {{.}} _Z6columni_with_offset

// CHECK:      DW_TAG_subprogram
// CHECK-NEXT:   DW_AT_low_pc (0x[[#ORIGINAL]])
// CHECK-NEXT:   DW_AT_high_pc (0x[[#ORIGINAL+ORIGINAL_SIZE]])
// CHECK:        DW_AT_linkage_name ("_Z6columni")
// CHECK-NOT:    __global_offset
// CHECK:      DW_TAG_subprogram
// CHECK-NEXT:   DW_AT_low_pc (0x[[#CLONE]])
// CHECK-NEXT:   DW_AT_high_pc (0x[[#CLONE+CLONE_SIZE]])
// CHECK:        DW_AT_linkage_name ("_Z6columni_with_offset")
// CHECK:        DW_AT_name ("margin")
// CHECK:        DW_AT_name ("__global_offset")
// CHECK:        DW_AT_type ({{.*}} "unsigned int (*)[3]")
// CHECK-NEXT:   DW_AT_artificial (true)

// CHECK: 0x[[#ORIGINAL]] [[#%u,@LINE+4]]
// CHECK: {{0x[0-9a-f]+}} [[#%u,@LINE+4]]
// CHECK: 0x[[#CLONE]] [[#%u,@LINE+2]]
// CHECK: {{0x[0-9a-f]+}} [[#%u,@LINE+2]]
__attribute__((overloadable)) long column(int margin) {
  return get_global_id(0) + margin;
}

kernel void mark(global int *out) { out[column(2)] = 1; }
