//! The views of LLVM's analyses, and the expander.

mod evolution;
mod expansion;
mod targets;
mod values;
