//! Where LLVM 22 is, for the build scripts of `inkpass-llvm` and `inkpass-device`.
//!
//! It is a crate of its own, with no dependencies, so that cargo runs its build script before it compiles
//! llvm-sys. Otherwise a build with no LLVM ends on llvm-sys's error, which names no version and no package.

/// The folder that holds `llvm/IR/Module.h`.
pub const INCLUDE_DIR: &str = env!("INKPASS_LLVM_INCLUDE_DIR");

/// The folder that holds its programs, and `clang` if that is installed.
pub const BIN_DIR: &str = env!("INKPASS_LLVM_BIN_DIR");
