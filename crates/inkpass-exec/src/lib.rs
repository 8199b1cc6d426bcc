//! Runs two versions of LLVM IR on the same inputs, and says whether the second may stand for the first.
//!
//! A [`Program`] is a module, decoded once and free of LLVM. [`Program::compare`] takes two, and
//! [`Program::advance`] follows one module from pass to pass. The `inkpass` crate does the latter for a pipeline.
//!
//! It is testing, not proof. Where the language leaves a choice, the first version is run with those bits unknown, and
//! the second with one choice made. So a [`Difference`] is one that no choice in the first explains.

#![forbid(unsafe_code)]

mod arithmetic;
mod check;
pub mod device;
mod program;
mod run;
mod value;

pub use check::{Change, Check, Difference, Options, Verdict};
pub use program::Program;
