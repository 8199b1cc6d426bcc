//! Checking that IR has kept its meaning, by running it before and after a change.

mod exempt;
mod findings;
mod modules;
mod tally;
mod validator;

pub use modules::{validate, validate_with};
pub use tally::{Unchecked, Validate, Validation};
pub(crate) use validator::{Ran, Validator};
