//! Cached facts about IR.
//!
//! A result borrows the pass's context, so using it after an edit is a compile error. Nobody says
//! what an analysis depends on or what a pass preserves: the editor knows what changed.

mod analyses;
mod cache;
mod call_graph;
mod cfg;
mod costs;
mod escapes;
mod evolution;
mod frequencies;
mod freshness;
mod held;
mod late_machine;
mod library_functions;
mod llvm;
mod loops;
mod memory;
mod objects;
mod subject;
mod uniformity;
pub(crate) mod unverified;
mod value_facts;

pub use analyses::{Analyses, FunctionAnalysis, ModuleAnalysis};
pub(crate) use cache::Cache;
pub use call_graph::{CallGraph, Prototype, Reached};
pub use cfg::Cfg;
pub use costs::TargetCosts;
pub(crate) use evolution::Expansion;
pub use evolution::{NoWrap, Recurrence, ScalarEvolution, Scev, ScevKind};
pub use frequencies::Frequencies;
pub(crate) use freshness::{Freshness, Manager};
pub(crate) use held::{LoopRun, Stale};
pub use library_functions::LibraryFunctions;
pub use llvm::{Bounds, Dominators, PostDominators, Ranges};
pub use loops::{Loop, Loops};
pub use memory::*;
pub use objects::{Extent, Objects};
pub use petgraph;
pub use uniformity::Uniformity;
pub use value_facts::{KnownBits, ValueFacts};

pub use crate::enums::{CostKind, RegisterKind};
