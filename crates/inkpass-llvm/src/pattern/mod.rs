//! Patterns: shapes of expressions, to try on a value with [`Value::matches`](crate::ir::Value::matches).
//!
//! ```
//! # use inkpass_llvm::{ir::Value, pattern::*};
//! # fn look(value: Value<'_>) {
//! if let Some((x, shift)) = value.matches(mul(any(), power_of_two()).commutative()) { /* x << shift */ }
//! if let Some((x, y, _)) = value.matches(sub(add(any(), any()).one_use(), any()).when(|(_, y, z)| y == z)) { /* x */ }
//! # }
//! ```
//!
//! A match gives what its parts captured, from left to right: nothing, one thing, or a tuple of up to eight. Every
//! order of every commutative part is tried until the whole fits, [`when`](Pattern::when) included.
//!
//! A pattern for a number also takes a vector that has it in every lane, none of which is poison.

mod captures;
mod combinators;
mod leaves;
mod operations;

pub use captures::{Captures, Join};
pub use combinators::{Capture, Either, OneUse, Pattern, When};
pub use leaves::*;
pub use operations::*;
