//! The GPU passes, through the library.

mod fpbuiltin;
