//! Where the LLVM that the features name is, for the build scripts of inkpass's crates.
//!
//! It is a crate of its own, with no dependencies, so that cargo runs its build script before it compiles
//! llvm-sys. Otherwise a build with no LLVM ends on llvm-sys's error, which names no version and no package.

/// The folder that holds `llvm/IR/Module.h`.
pub const INCLUDE_DIR: &str = env!("INKPASS_LLVM_INCLUDE_DIR");

/// The folder that holds its programs, and `clang` if that is installed.
pub const BIN_DIR: &str = env!("INKPASS_LLVM_BIN_DIR");

/// The folder that holds its libraries.
pub const LIB_DIR: &str = env!("INKPASS_LLVM_LIB_DIR");

/// The flags that it was compiled with, with spaces between them.
pub const CXXFLAGS: &str = env!("INKPASS_LLVM_CXXFLAGS");

/// Its version, such as `22`.
pub const MAJOR: &str = env!("INKPASS_LLVM_MAJOR");
