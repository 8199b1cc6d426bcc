//! Every enum that crosses to C++.
//!
//! This is the one definition. The build script reads each file with a `shared_enums!` of its own, and hands them to
//! the shim as `ink::NAME`.

mod analysis;
mod debug;
mod ir;
mod runs;

pub use analysis::*;
pub use debug::*;
pub(crate) use ir::*;
pub use runs::*;
