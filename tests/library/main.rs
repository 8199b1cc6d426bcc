//! The pass manager, through its public API.
