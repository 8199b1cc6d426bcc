//! The GPU passes, through the library.

mod fpbuiltin;
mod narrow_index;
mod narrow_index_programs;
mod narrow_index_property;
