//! Making the next input from an earlier one, so that runs get to where the two versions differ and past it.

use rustc_hash::FxHashSet;

use crate::program::code::Code;
use crate::run::choices::Dice;
use crate::run::input::{Cell, Input};
use crate::run::path::{Path, Probe};
use crate::value::{Lane, Scalar, digest};

/// The most inputs that are kept to make others from.
const MOST_PARENTS: usize = 256;

const FAR: u32 = u32::MAX;

struct Parent {
    input: Input,
    path: Path,
    /// The fewest steps between its path and the suspect, and the turn at which it was that close.
    nearest: (u32, usize),
    has_answer: bool,
}

pub(super) struct Steering {
    /// The first step at which the first version is not like the second.
    pub(super) suspect: Option<usize>,
    /// For each step, how many turns lie between it and the suspect.
    distances: Vec<u32>,
    seen: FxHashSet<u64>,
    parents: Vec<Parent>,
    dice: Dice,
}

fn distances_to(code: &Code, goal: usize) -> Vec<u32> {
    let mut sources = vec![Vec::new(); code.steps.len() + 1];
    for (index, step) in code.steps.iter().enumerate() {
        let edges = step.action.edges();
        if step.action.falls_through() {
            sources[index + 1].push((index, 0));
        }
        for edge in &edges {
            sources[edge.target as usize].push((index, u32::from(edges.len() > 1)));
        }
    }
    let (mut distances, mut pending) = (vec![FAR; code.steps.len() + 1], std::collections::VecDeque::from([(goal, 0)]));
    while let Some((step, distance)) = pending.pop_front() {
        if distances[step] == FAR {
            distances[step] = distance;
            for &(source, turns) in &sources[step] {
                if turns == 0 {
                    pending.push_front((source, distance))
                } else {
                    pending.push_back((source, distance + 1))
                }
            }
        }
    }
    distances
}

impl Steering {
    pub(super) fn new(before: &Code, after: &Code, seed: u64) -> Self {
        let suspect = before.marks.iter().zip(&after.marks).position(|(old, new)| old != new);
        let distances = suspect.map(|step| distances_to(before, step)).unwrap_or_default();
        Self { suspect, distances, seen: FxHashSet::default(), parents: Vec::new(), dice: Dice(seed) }
    }

    /// Keeps `input` if it has done something new.
    pub(super) fn learn(&mut self, input: Input, path: Path, has_answer: bool) {
        let distance = |step: u32| self.distances.get(step as usize).copied().unwrap_or(FAR);
        let turns = path.turns.iter().enumerate().filter(|(_, turn)| turn.is_in_entry);
        let nearest = match path.at_suspect {
            Some(_) => (0, 0),
            None => turns.map(|(index, turn)| (distance(turn.step).max(1), index)).min().unwrap_or((FAR, 0)),
        };
        let state = u64::from(has_answer) << 1 | u64::from(nearest.0 == 0);
        let mut is_new = self.seen.insert(state);
        // Larger operands at the suspect are a step towards an overflow.
        if let Some(probe) = path.at_suspect.filter(|it| it.arithmetic_bits.is_some()) {
            is_new |= self.seen.insert(digest((probe.operands.map(|it| it.bits.leading_zeros() / 8), state)));
        }
        for turn in &path.turns {
            is_new |= self.seen.insert(turn.identity ^ state);
        }
        if is_new {
            let parent = Parent { input, path, nearest, has_answer };
            let place = self.parents.partition_point(|it| (it.nearest.0, !it.has_answer) < (nearest.0, !has_answer));
            self.parents.insert(place, parent);
            self.parents.truncate(MOST_PARENTS);
        }
    }

    /// A variation on one of the inputs that have been kept, the nearest to the suspect most often.
    pub(super) fn next(&mut self) -> Option<Input> {
        let dice = &mut self.dice;
        let bound = if dice.percent(70) { self.parents.len().min(8) } else { self.parents.len() };
        let Parent { input, path, nearest, has_answer } = self.parents.get(dice.below(bound))?;
        let mut cells = input.cells.clone();
        let probe = match &path.at_suspect {
            // What made the run undefined is most likely among the last things that it read.
            _ if !has_answer && dice.percent(if nearest.0 == 0 { 60 } else { 30 }) => {
                let dropped = dice.pick(&[1, 1, 2, 3, 5, 9, 20]).unwrap_or(1);
                cells.truncate(cells.len().saturating_sub(dropped));
                return Some(input.varied(&cells, dice.next()));
            }
            Some(probe) if dice.percent(65) => Some(probe),
            None if nearest.0 != FAR && dice.percent(65) => path.probe_for(nearest.1, dice),
            _ => path.probe_for(dice.below(path.turns.len()), dice),
        };
        for _ in 0..dice.pick(&[1, 1, 1, 2, 3]).unwrap_or(1) {
            change_one(&mut cells, probe, input, dice);
        }
        if let Some(probe) = probe.filter(|_| dice.percent(25)) {
            cells.truncate(probe.cells);
        }
        Some(input.varied(&cells, dice.next()))
    }
}

/// Changes a value that the operands of `probe` may have come from.
fn change_one(cells: &mut Vec<Cell>, probe: Option<&Probe>, input: &Input, dice: &mut Dice) {
    let read = probe.map_or(cells.len(), |it| it.cells.min(cells.len()));
    let [mut seen, mut other] = probe.map(|it| it.operands).unwrap_or_default();
    if dice.percent(40) {
        std::mem::swap(&mut seen, &mut other);
    }
    // Where nothing is compared, what is worth reaching is an overflow.
    if let Some(bits) = probe.and_then(|it| it.arithmetic_bits).filter(|_| dice.percent(70)) {
        let top = 1_u128 << (bits - 1);
        other = Scalar::of(dice.pick(&[top, top - 1, top - 1, top >> 1, 0]).unwrap_or(0));
    }
    let is_alike = |cell: &Cell| cell.value.bits == seen.bits & cell.lane.mask();
    let alike: Vec<_> = (0..read).rev().filter(|&index| is_alike(&cells[index])).take(4).collect();
    let reach = dice.pick(&[2, 4, 10, read]).unwrap_or(1);
    let any = read.checked_sub(1 + dice.below(reach.min(read)));
    let Some(index) = dice.pick(&alike).filter(|_| dice.percent(60)).or(any) else { return };
    let (Cell { lane, value, .. }, nudge) = (cells[index], dice.pick(&[0, 0, 1, u128::MAX]).unwrap_or(0));
    let (top, moved) = (1_u128 << (lane.bits() - 1), other.bits.wrapping_sub(seen.bits).wrapping_add(nudge));
    let is_shared = |it: Scalar| input.sources.get(it.object as usize).is_some_and(|it| !it.is_exclusive);
    cells[index].value = match (lane, dice.below(10)) {
        (Lane::Pointer(_), 0..6)
            if other.is_known() && is_shared(value) && is_shared(other) && (other.object != 0 || other.bits == 0) =>
        {
            other
        }
        (Lane::Pointer(_), _) | (_, 0) => {
            cells.remove(index);
            return;
        }
        (_, 1..4) => Scalar::of(value.bits.wrapping_add(moved) & lane.mask()),
        (_, 4) => Scalar::of(value.bits.wrapping_sub(moved) & lane.mask()),
        (_, 5) => Scalar::of(value.bits ^ 1 << dice.below(lane.bits() as usize)),
        (_, 6) => Scalar::of(dice.bits() & lane.mask()),
        (_, 7) => Scalar::of(dice.pick(&[0, 1, 2, u128::MAX]).unwrap_or(0) & lane.mask()),
        _ => Scalar::of(dice.pick(&[top, top - 1, top - 1, top | 1, top >> 1, top >> 32]).unwrap_or(0)),
    };
}
