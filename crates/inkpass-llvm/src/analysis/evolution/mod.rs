//! Scalar evolution: integers and pointers as formulas over the iterations of loops.
//!
//! A [`Scev`] is a copy of LLVM's expression. Each question checks it and builds it anew in LLVM.

mod expansion;
mod making;
mod questions;
mod scev;
mod session;
mod trips;

pub(crate) use expansion::Expansion;
pub use questions::ScalarEvolution;
pub use scev::{NoWrap, Recurrence, Scev, ScevKind};
