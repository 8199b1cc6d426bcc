//! What a loop pass owes LLVM's loop manager.
