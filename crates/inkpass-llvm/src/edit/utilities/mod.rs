//! LLVM's larger transformations, with their preconditions checked.
//!
//! Where LLVM's utility would free an instruction, the shim hands it a copy (`stand_in.h`). Where it would free blocks
//! or globals, the work is done here, by the editor's own edits.

mod checks;
mod cleanup;
mod edges;
mod exits;
mod globals;
mod if_then;
mod inlining;
mod loop_copies;
mod loop_forms;
mod merging;
mod outlined_invokes;
mod outlining;
mod pieces;
mod reaching;
mod ssa;
mod stack;
mod unwinding;

pub use loop_copies::LoopCopy;
