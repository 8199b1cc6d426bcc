//! Comparing two versions: which functions to run, on which inputs, and what to say.

mod changes;
mod describe;
mod kernels;
mod refinement;
mod search;
mod steering;
mod verdict;

pub use changes::Change;
pub use verdict::{Check, Difference, Options, Verdict};
