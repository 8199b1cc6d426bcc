//! Cloning functions and changing their signatures, with debug information to match.

mod clones;
mod debug_info;
mod parameter;
pub(crate) mod plain_tuples;
#[cfg(test)]
mod reference;
mod signature;

pub use clones::{CloneRequest, Clones};
pub use parameter::{DebugType, NewParameter};
pub use signature::ParameterChange;
