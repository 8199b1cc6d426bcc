//! LLVM's larger transformations, with their preconditions checked.
