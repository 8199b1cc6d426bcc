//! A module as plain data, which outlives LLVM's changes to it.

pub(crate) mod aliasing;
pub(crate) mod code;
mod constants;
mod decode;
pub(crate) mod header;
pub(crate) mod on_device;
pub(crate) mod shape;
pub(crate) mod symbols;
pub(crate) mod variable;

pub use symbols::Program;
