//! The GPU passes, through the library.
