//! `narrow-index`: 64-bit integer arithmetic in 32 bits, where that computes the same.
//!
//! Each narrowed operation gets an i32 twin that holds its low 32 bits. What the twin may be is settled
//! by its operands' ranges; whether the original may go, by its own range and its users.
//!
//! The steps are [`facts`] (ranges), [`plan`] (what is right and pays) and [`rewrite`]. Only the last
//! edits, as every edit discards LLVM's analyses.

mod assumed;
mod facts;
mod interval;
mod limits;
mod operation;
mod plan;
mod remarks;
mod rewrite;

use inkpass::analysis::Cfg;
use inkpass::{FunctionCx, FunctionPass, Result};

use self::facts::Facts;
use self::operation::Operation;
use self::plan::Plan;
use crate::Targets;

/// Rewrites i64 arithmetic, comparisons, selects, phis, minima and maxima to i32.
///
/// GPUs do 64-bit integer arithmetic in several instructions and two registers, and front ends index with `size_t`.
pub(crate) struct NarrowIndex {
    pub(crate) targets: Targets,
    /// Whether every value that an address index is computed from is taken to fit a signed 32-bit integer.
    pub(crate) assume_fit: bool,
}

impl FunctionPass for NarrowIndex {
    fn run(&self, f: &mut FunctionCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(f) else { return Ok(()) };
        // Definitions come before their uses, phis aside. Unreachable code, where they need not, is left out.
        let blocks = f.analysis::<Cfg>().reverse_post_order();
        let code: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).collect();
        if !code.iter().any(|&instruction| Operation::of_wide(instruction).is_some()) {
            return Ok(());
        }
        let facts = Facts::gather(f, target, &code, self.assume_fit);
        let plan = Plan::new(&code, &facts);
        remarks::report(f, &plan);
        rewrite::apply(f, &plan)
    }

    /// Validation does not know of the user's promise, and would try inputs that break it.
    fn changes_behaviour(&self) -> bool {
        self.assume_fit
    }
}
