//! LLVM's larger transformations, with their preconditions checked.

mod if_then;
