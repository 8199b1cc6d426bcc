//! The ranges of a function's integers.
//!
//! One forward sweep carries the target's limits, which LLVM does not know, through the arithmetic, and
//! intersects each step with what LLVM proves. As in LLVM, a range holds unless the value is poison.

use std::cell::RefCell;

use inkpass::FunctionCx;
use inkpass::analysis::{Dominators, Ranges};
use inkpass::ir::{Block, Instruction, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assumed;
use super::interval::Interval;
use super::limits::Limits;
use super::operation::{Operation, Sign};
use crate::Target;

/// How often LLVM is asked about a value that has very many conditions.
const QUESTIONS_ABOUT_CROWDED: usize = 8;

/// What is known about one instruction.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    /// Its range where it is defined, which holds at every use too.
    pub(super) result: Interval,
    /// The ranges of an operation's two inputs, which may hold only here. None for a phi or anything else.
    pub(super) inputs: Option<[Interval; 2]>,
}

/// A [`Fact`] for each i64 operation, and for what those are computed from.
pub(super) struct Facts<'ir>(FxHashMap<Value<'ir>, Fact>);

/// The range of a value when an instruction runs.
type Answer<'ir> = (Instruction<'ir>, Interval);

struct Sweep<'a, 'ir> {
    target: &'a dyn Target,
    llvm: &'a Ranges<'ir>,
    dominators: &'a Dominators<'ir>,
    limits: Limits<'ir>,
    /// What LLVM has said about each crowded value, and where.
    answers: RefCell<FxHashMap<Value<'ir>, Vec<Answer<'ir>>>>,
    assumed: FxHashSet<Value<'ir>>,
    facts: FxHashMap<Value<'ir>, Fact>,
}

impl<'ir> Facts<'ir> {
    /// `code` is in reverse post-order.
    pub(super) fn gather(
        f: &FunctionCx<'ir>,
        target: &dyn Target,
        code: &[Instruction<'ir>],
        assume_fit: bool,
    ) -> Self {
        let mut sweep = Sweep {
            target,
            llvm: f.analysis::<Ranges>(),
            dominators: f.analysis::<Dominators>(),
            limits: Limits::of(f, code),
            answers: RefCell::default(),
            assumed: if assume_fit { assumed::index_sources(code) } else { FxHashSet::default() },
            facts: FxHashMap::default(),
        };
        let relevant = relevant_values(code);
        for &instruction in code.iter().filter(|instruction| relevant.contains(instruction)) {
            if let Some(fact) = sweep.visit(instruction) {
                sweep.facts.insert(*instruction, fact);
            }
        }
        Self(sweep.facts)
    }

    pub(super) fn of(&self, instruction: Instruction<'ir>) -> Option<Fact> {
        self.0.get(&instruction).copied()
    }
}

fn width(value: Value<'_>) -> Option<u32> {
    value.ty().int_bits().filter(|&bits| bits <= 64)
}

fn cast_source(instruction: Instruction<'_>) -> Option<Value<'_>> {
    instruction.operand(0).filter(|_| matches!(instruction.opcode(), Opcode::ZExt | Opcode::SExt | Opcode::Trunc))
}

/// The i64 operations and all that they are computed from. Asking LLVM about the rest would waste time.
fn relevant_values<'ir>(code: &[Instruction<'ir>]) -> FxHashSet<Instruction<'ir>> {
    let mut pending: Vec<_> = code.iter().copied().filter(|&it| Operation::of_wide(it).is_some()).collect();
    let mut relevant = FxHashSet::default();
    while let Some(instruction) = pending.pop() {
        if relevant.insert(instruction) {
            let inputs = Operation::of(instruction).into_iter().flat_map(|operation| operation.inputs(instruction));
            pending.extend(inputs.chain(cast_source(instruction)).filter_map(Value::as_instruction));
        }
    }
    relevant
}

impl<'ir> Sweep<'_, 'ir> {
    fn visit(&self, instruction: Instruction<'ir>) -> Option<Fact> {
        let bits = width(*instruction)?;
        let mut inputs = None;
        let computed = match Operation::of(instruction) {
            Some(Operation::Phi) => {
                let arriving = |(value, from): (_, Block<'ir>)| self.range_at(value, from.terminator()?);
                instruction.incoming().map(arriving).reduce(|a, b| Some(a?.hull(b?))).flatten()
            }
            Some(operation) => {
                let mut ranges = operation.inputs(instruction).map(|input| self.range_at(input, instruction));
                let [a, b] = *inputs.insert([ranges.next()??, ranges.next()??]);
                Interval::apply(operation, a, b, bits)
            }
            None => self.cast(instruction).or_else(|| {
                let limits = self.target.hardware_range(instruction).filter(|limits| !limits.is_empty())?;
                Some(Interval::new(*limits.start(), *limits.end()))
            }),
        };
        let computed = computed.map_or(Interval::full(bits), |range| range.wrap(bits));
        Some(Fact { result: self.refine(computed, *instruction, instruction, bits), inputs })
    }

    fn cast(&self, instruction: Instruction<'ir>) -> Option<Interval> {
        let source = cast_source(instruction)?;
        let sign = if instruction.opcode() == Opcode::ZExt { Sign::Unsigned } else { Sign::Signed };
        Some(self.range_at(source, instruction)?.read(sign, width(source)?))
    }

    /// The range of `value` when `at` runs. For one that comes round a loop, only LLVM has an answer yet.
    fn range_at(&self, value: Value<'ir>, at: Instruction<'ir>) -> Option<Interval> {
        let bits = width(value)?;
        if let Some(constant) = value.as_i64() {
            return Some(Interval::new(constant, constant));
        }
        let defined = self.facts.get(&value).map_or(Interval::full(bits), |fact| fact.result);
        Some(self.refine(defined, value, at, bits))
    }

    fn refine(&self, known: Interval, value: Value<'ir>, at: Instruction<'ir>, bits: u32) -> Interval {
        let proven = self.proven(value, at, bits).map_or(known, |proven| known.meet(proven));
        if self.assumed.contains(&value) { proven.meet(Interval::full(32)) } else { proven }
    }

    /// What LLVM proves about `value` when `at` runs, as far as it may be asked.
    fn proven(&self, value: Value<'ir>, at: Instruction<'ir>, bits: u32) -> Option<Interval> {
        // Of the constants that are no number, `undef` may differ at each use.
        if value.is_constant() || self.limits.forbids(value) {
            return None;
        }
        let ask = || self.llvm.at(value, at).map(|bounds| Interval::from_bounds(&bounds, bits));
        if !self.limits.crowded.contains(&value) {
            return ask();
        }
        let mut answers = self.answers.borrow_mut();
        let answers = answers.entry(value).or_default();
        if answers.len() < QUESTIONS_ABOUT_CROWDED {
            answers.push((at, ask()?));
        }
        // What held at a place that every path to here has passed still holds.
        let has_passed = |place: Instruction<'ir>| place == at || self.dominators.is_available(*place, at);
        answers.iter().filter(|&&(place, _)| has_passed(place)).map(|&(_, range)| range).reduce(Interval::meet)
    }
}
