//! What inkwell lacks: views of any valid IR, a checked editor, cloning with debug information,
//! and the bridge into LLVM's pass manager.
//!
//! Use it through the `inkpass` crate, which re-exports [`ir`], [`pattern`], [`edit`] and [`analysis`]. The
//! other modules are the layer beneath `inkpass`, which has a checked form of each.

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
pub mod bridge;
mod changes;
mod cloning;
pub mod edit;
mod edit_error;
mod enums;
pub mod fatal;
mod ffi;
mod interpreter;
pub mod ir;
mod known_names;
pub mod linking;
pub mod messages;
pub mod modules;
pub mod options;
pub mod pattern;
pub mod pruning;
pub mod target;
pub mod trace;
mod tuning;
pub mod versions;

pub use self::enums::{ColdFunctions, ProfileAction};
pub use self::tuning::{Profile, Tuning};

pub use inkwell;

/// The version of the LLVM that is linked in, such as `22.1.8`.
pub fn llvm_version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
