//! The views of LLVM's analyses, and the expander.

mod escapes;
pub mod evolution;
pub mod expansion;
mod in_loop_passes;
pub mod targets;
mod values;
