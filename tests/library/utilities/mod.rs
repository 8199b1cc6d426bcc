//! Inlining, outlining, SSA and the other larger edits.

mod cleanup;
mod edges;
mod globals;
mod inlining;
mod loops;
mod merging;
mod outlining;
mod programs;
mod ssa;
