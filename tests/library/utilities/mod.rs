//! Inlining, outlining and the other utilities.
