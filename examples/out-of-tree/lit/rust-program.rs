// The plugin's pass runs inside rustc, and takes the chatter out of this program.
// REQUIRES: rustc-with-llvm-22
// RUN: env RUSTC_BOOTSTRAP=1 %rustc -O --edition 2024 -Zllvm-plugins=%plugin %s -o %t
// RUN: %t | FileCheck %s --implicit-check-not=chatter
// RUN: %rustc -O --edition 2024 %s -o %t && %t | FileCheck %s --check-prefixes=CHECK,PLAIN

// PLAIN: chatter
// CHECK: done

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> c_int;
}

fn main() {
    for _ in std::env::args() {
        // SAFETY: the format takes no argument.
        unsafe { printf(c"chatter\n".as_ptr()) };
    }
    // SAFETY: as above.
    unsafe { printf(c"done\n".as_ptr()) };
}
