//! Typed debug information.

mod making;
mod reading;
