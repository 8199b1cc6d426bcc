// A full disk costs a warning, and leaves no entry that is half written.
// REQUIRES: mount-namespace, llvm-22-or-later
// RUN: rm -rf %t && mkdir -p %t/disk && clang -O2 -emit-llvm -c %nvptx %s -o %t/in.bc
// RUN: cd %t && inkpass-opt --gpu=sm_80 in.bc -o right.ptx
// RUN: unshare -rm sh -ec 'mount -t tmpfs -o size=4k none disk; head -c 4096 /dev/zero > disk/filler; \
// RUN:   for round in 1 2; do inkpass-opt --gpu=sm_80 in.bc -o out.ptx --cache-dir disk; cmp out.ptx right.ptx; done; \
// RUN:   ls -A disk' > said 2>&1
// RUN: FileCheck %s --implicit-check-not llvmcache- --implicit-check-not .inkpass < said

// CHECK-COUNT-2: warning: cannot write to the cache `disk`: No space left on device
// CHECK: filler

kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
