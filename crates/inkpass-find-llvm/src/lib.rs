//! Where LLVM 22 is, for `inkpass-llvm`'s build script.
//!
//! It is a crate of its own, with no dependencies, so that cargo runs its build script before it compiles
//! llvm-sys. Otherwise a build with no LLVM ends on llvm-sys's error, which names no version and no package.

/// The folder that holds `llvm/IR/Module.h`.
pub const INCLUDE_DIR: &str = env!("INKPASS_LLVM_INCLUDE_DIR");
