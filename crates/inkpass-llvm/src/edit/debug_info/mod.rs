//! Making debug information.
