//! A copy of LLVM's block frequencies and branch probabilities.

use rustc_hash::FxHashMap;

use super::analyses::{Analyses, FunctionAnalysis};
use super::freshness::Manager;
use crate::ir::{Block, Function};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
struct Frequency {
    relative: f64,
    count: u64,
    has_count: bool,
}

unsafe extern "C" {
    fn ink_frequencies<'ir>(manager: Manager<'ir>, function: Function<'ir>, blocks: *mut Frequency, edges: *mut f64);
}

/// How often each block runs and each edge is taken, by the function's `!prof` or else by LLVM's guesses.
///
/// It knows nothing while edits have left the function invalid.
#[derive(Debug, Default)]
pub struct Frequencies<'ir> {
    blocks: FxHashMap<Block<'ir>, Frequency>,
    edges: FxHashMap<(Block<'ir>, Block<'ir>), f64>,
}

impl FunctionAnalysis for Frequencies<'_> {
    type Result<'ir> = Frequencies<'ir>;

    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Frequencies<'ir> {
        let Some(manager) = analyses.llvm.manager_for_valid(function) else { return Frequencies::default() };
        let jumps: Vec<_> = function.blocks().flat_map(|from| from.successors().map(move |to| (from, to))).collect();
        let mut frequencies = vec![Frequency::default(); function.blocks().len()];
        let mut probabilities = vec![0.0; jumps.len()];
        // SAFETY: the function is valid, and there is room for each of its blocks and jumps.
        unsafe { ink_frequencies(manager, function, frequencies.as_mut_ptr(), probabilities.as_mut_ptr()) };
        let mut edges = FxHashMap::default();
        for (jump, probability) in jumps.into_iter().zip(probabilities) {
            *edges.entry(jump).or_default() += probability;
        }
        Frequencies { blocks: function.blocks().zip(frequencies).collect(), edges }
    }
}

impl<'ir> Frequencies<'ir> {
    /// How many times `block` runs in one call of the function, on average.
    pub fn of(&self, block: Block<'ir>) -> Option<f64> {
        Some(self.blocks.get(&block)?.relative)
    }

    /// How many times `block` ran in all, if the function has a profile.
    pub fn profile_count(&self, block: Block<'ir>) -> Option<u64> {
        self.blocks.get(&block).filter(|it| it.has_count).map(|it| it.count)
    }

    /// The probability that `from` jumps to `to`, by any of its edges. None if it has no such edge.
    pub fn probability(&self, from: Block<'ir>, to: Block<'ir>) -> Option<f64> {
        self.edges.get(&(from, to)).copied()
    }

    /// How many times `from` jumps to `to` in one call of the function, on average.
    pub fn of_edge(&self, from: Block<'ir>, to: Block<'ir>) -> Option<f64> {
        Some(self.of(from)? * self.probability(from, to)?)
    }
}
