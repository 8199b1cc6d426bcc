//! The ranges of a function's integers.
//!
//! One forward sweep carries the target's limits, which LLVM does not know, through the arithmetic, and
//! intersects each step with what LLVM proves. As in LLVM, a range holds unless the value is poison.

use inkpass::FunctionCx;
use inkpass::analysis::Ranges;
use inkpass::ir::{Block, Instruction, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interval::Interval;
use super::operation::{Operation, Sign};
use super::{assumed, limits};
use crate::Target;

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

struct Sweep<'a, 'ir> {
    target: &'a dyn Target,
    llvm: &'a Ranges<'ir>,
    too_costly: FxHashSet<Value<'ir>>,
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
            too_costly: limits::too_costly(f, code),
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
        // Of the constants that are no number, `undef` may differ at each use.
        let may_ask = !value.is_constant() && !self.too_costly.contains(&value);
        let bounds = may_ask.then(|| self.llvm.at(value, at)).flatten();
        let proven = bounds.map_or(known, |bounds| known.meet(Interval::from_bounds(&bounds, bits)));
        if self.assumed.contains(&value) { proven.meet(Interval::full(32)) } else { proven }
    }
}
