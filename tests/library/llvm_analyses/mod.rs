//! The views of LLVM's analyses, and the expander.

pub mod evolution;
pub mod expansion;
pub mod targets;
mod values;
