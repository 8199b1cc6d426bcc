//! LLVM's numbers for address spaces, on which both vendors agree.

pub(crate) const GLOBAL: u32 = 1;
/// The memory that a group shares, which OpenCL calls `local`.
pub(crate) const SHARED: u32 = 3;
pub(crate) const CONSTANT: u32 = 4;
