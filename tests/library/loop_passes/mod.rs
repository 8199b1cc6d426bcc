//! Loop passes, and the analyses of memory that they lean on.

mod hoisting;
mod memory;
mod pipelines;
mod reshaping;
mod scale;
pub mod support;
