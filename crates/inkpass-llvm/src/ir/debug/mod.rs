//! Typed debug information.
