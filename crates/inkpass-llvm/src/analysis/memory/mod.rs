//! What may touch which memory.
