//! The way that a run of the first version took, for the search to learn from.

use super::choices::Dice;
use crate::value::Scalar;

/// The most turns, and the most probes, that are noted.
const MOST_NOTES: usize = 1024;

/// The operands of a step, and how many values of the input had been read by then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    pub(crate) operands: [Scalar; 2],
    pub(crate) cells: usize,
    /// The width of the operands, if the step is arithmetic on integers.
    pub(crate) arithmetic_bits: Option<u32>,
}

/// A branch that could have gone another way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    /// The same whenever this branch goes this way.
    pub(crate) identity: u64,
    pub(crate) step: u32,
    pub(crate) is_in_entry: bool,
    /// How many comparisons came before it.
    probes: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Path {
    pub(crate) turns: Vec<Turn>,
    probes: Vec<Probe>,
    /// The step of the entry function to watch for, and what it was first given.
    pub(crate) suspect: Option<usize>,
    pub(crate) at_suspect: Option<Probe>,
}

impl Path {
    pub(super) fn watching(suspect: Option<usize>) -> Self {
        Self { suspect, ..Self::default() }
    }

    pub(super) fn compare(&mut self, probe: Probe) {
        if self.probes.len() < MOST_NOTES {
            self.probes.push(probe);
        }
    }

    pub(super) fn turn(&mut self, identity: u64, step: usize, is_in_entry: bool) {
        if self.turns.len() < MOST_NOTES {
            self.turns.push(Turn { identity, step: step as u32, is_in_entry, probes: self.probes.len() });
        }
    }

    /// One of the comparisons that may have decided a turn.
    pub(crate) fn probe_for(&self, turn: usize, dice: &mut Dice) -> Option<&Probe> {
        self.probes.get(self.turns.get(turn)?.probes.checked_sub(dice.pick(&[1, 1, 1, 1, 2, 2, 3])?)?)
    }
}
