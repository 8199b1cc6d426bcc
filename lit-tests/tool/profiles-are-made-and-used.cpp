// A program is given counters, or is optimized by a profile, as opt would do it.
// RUN: clang -O2 -Xclang -disable-llvm-passes -emit-llvm -S %s -o %t.ll
// DEFINE: %{flags} = -O2 -pgo-kind=pgo-instr-gen-pipeline -profile-file=counts.profraw
// DEFINE: %{both} = opt -S %t.ll %{flags} -o %t.theirs && inkpass-opt -S %t.ll %{flags} -o %t.ours && diff %t.theirs %t.ours
// RUN: %{both} && FileCheck %s --check-prefix=COUNTERS < %t.ours
// REDEFINE: %{flags} = -O2 -cspgo-kind=cspgo-instr-gen-pipeline -cs-profilegen-file=counts.profraw
// RUN: %{both} && FileCheck %s --check-prefix=COUNTERS < %t.ours
// RUN: printf 'main:900:30\n 1: 30\n' > %t.samples
// RUN: clang -O2 -g -fprofile-sample-use=%t.samples -Xclang -disable-llvm-passes -emit-llvm -S %s -o %t.ll
// REDEFINE: %{flags} = -O2 -pgo-kind=pgo-sample-use-pipeline -profile-file=%t.samples -pgo-cold-func-opt=minsize
// RUN: %{both} && FileCheck %s --check-prefix=USED < %t.ours
// RUN: not inkpass-opt %t.ll -O2 -pgo-kind=pgo-instr-use-pipeline -S 2>&1 | FileCheck %s --check-prefix=UNNAMED
// RUN: not inkpass-opt %t.ll -O2 -pgo-kind=pgo-instr-use-pipeline -profile-file=absent -S 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not inkpass-opt %t.ll %{flags} -o %t.samples 2>&1 | FileCheck %s --check-prefix=KEPT

// COUNTERS: @__llvm_profile_filename = {{.*}}counts.profraw
// USED: !"ProfileFormat", !"SampleProfile"
// UNNAMED: error: a profile is to be used, and none is named
// ABSENT: error: {{.*}}absent
// KEPT: is an input

int main(int count, char **) { return count > 3; }
