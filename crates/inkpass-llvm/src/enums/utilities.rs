//! Of LLVM's transformations.

shared_enums! {}
