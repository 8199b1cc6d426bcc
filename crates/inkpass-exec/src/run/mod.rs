//! One run of one version of a function.

mod address;
mod calls;
pub(crate) mod choices;
mod claims;
mod clobber;
mod grid;
pub(crate) mod grid_state;
pub(crate) mod input;
pub(crate) mod launch;
mod library;
pub(crate) mod machine;
mod masked;
pub(crate) mod memory;
mod operations;
mod outside;
pub(crate) mod page;
pub(crate) mod path;
mod promises;
mod races;
mod schedule;
mod step;
mod variadic;
pub(crate) mod version;

pub(crate) use calls::{Entry, run};
