// REQUIRES: llvm-22-or-later
// RUN: clang %nvptx -cl-std=CL2.0 -O2 -emit-llvm -c %s -o - | inkpass-opt --gpu=sm_80 -o %t.ptx --kernel-manifest=- \
// RUN:   | FileCheck %s --check-prefix=MANIFEST -DHOW=vprintf
// RUN: grep '^.extern' %t.ptx | FileCheck %s --check-prefix=PTX && ptxas -arch=sm_80 %t.ptx -o %t.cubin
// PTX-DAG: vprintf
// PTX-DAG: __assertfail
// RUN: clang %amdgcn -cl-std=CL2.0 -O2 -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt --gpu=gfx90a %t.bc -o %t.hsaco --kernel-manifest=- | FileCheck %s --check-prefix=MANIFEST -DHOW=buffer
// MANIFEST: "printf": "[[HOW]]"
// RUN: llvm-readelf --notes %t.hsaco | FileCheck %s --check-prefix=NOTES
// NOTES: hidden_printf_buffer
// NOTES: hidden_hostcall_buffer
// NOTES: amdhsa.printf:
// NOTES-NEXT: saw %d

// RUN: sed 's/saw %%d/other %%f/; s/void report/void other/' %s | clang %amdgcn -x cl -cl-std=CL2.0 -O2 -emit-llvm -c - -o %t.other.bc
// RUN: not inkpass-opt --gpu=gfx90a %t.bc --link %t.other.bc -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=CLASH
// CLASH: error: two of the linked modules number their `printf` formats alike

void __assert_fail(const char *claim, const char *file, uint line, const char *function);

kernel void report(global char *text, int value) {
  printf("saw %d\n", value);
  if (value < 0)
    __assert_fail(text, text, 1, text);
}
