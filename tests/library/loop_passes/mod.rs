//! Loop passes, and the memory analyses.
