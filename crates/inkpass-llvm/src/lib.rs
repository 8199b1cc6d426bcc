//! What inkwell lacks: views of any valid IR, a checked editor, cloning with debug information,
//! and the bridge into LLVM's pass manager.
//!
//! Use it through the `inkpass` crate, which re-exports [`ir`], [`edit`] and [`analysis`]. The
//! other modules serve inkpass's own crates and are no promise to anyone else.

#![allow(unsafe_code)]

/// Declares enums with the layout that the build script gives them in the shim.
macro_rules! shared_enums {
    ($($definition:item)*) => {$(
        #[repr(i32)]
        #[allow(dead_code, reason = "only the shim makes some variants")]
        $definition
    )*};
}

pub mod analysis;
#[doc(hidden)]
pub mod bridge;
mod cloning;
pub mod edit;
mod enums;
pub mod fatal;
mod ffi;
mod interpreter;
pub mod ir;
#[doc(hidden)]
pub mod linking;
#[doc(hidden)]
pub mod messages;
#[doc(hidden)]
pub mod modules;
pub mod options;
pub mod target;
pub mod trace;

pub use inkwell;

/// The version of the LLVM that is linked in, such as `22.1.8`.
pub fn llvm_version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
