//! Of LLVM's analyses.

shared_enums! {}
