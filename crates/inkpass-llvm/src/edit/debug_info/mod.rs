//! Making debug information.

mod description;
mod locations;
mod members;
mod records;

pub use description::Description;
