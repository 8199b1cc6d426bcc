//! One run of one version of a function.

mod address;
mod calls;
pub(crate) mod choices;
mod claims;
pub(crate) mod input;
mod library;
pub(crate) mod machine;
pub(crate) mod memory;
mod operations;
mod outside;
pub(crate) mod page;
pub(crate) mod path;
mod promises;
mod step;
mod variadic;
pub(crate) mod version;

pub(crate) use calls::{Entry, run};
