//! Cached facts about IR.
//!
//! A result borrows the pass's context, so using it after an edit is a compile error. Nobody says
//! what an analysis depends on or what a pass preserves: the editor knows what changed.

mod analyses;
mod cache;
mod call_graph;
mod cfg;
mod freshness;
mod held;
mod late_machine;
mod llvm;
mod loops;
mod memory;
pub(crate) mod unverified;

pub use analyses::{Analyses, FunctionAnalysis, ModuleAnalysis};
pub(crate) use cache::Cache;
pub use call_graph::{CallGraph, Prototype, Reached};
pub use cfg::Cfg;
pub(crate) use freshness::{Freshness, Manager};
pub(crate) use held::{LoopRun, Stale};
pub use llvm::{Bounds, Dominators, PostDominators, Ranges};
pub use loops::{Loop, Loops};
pub use memory::*;
pub use petgraph;
