//! Which operations to narrow: those where it is right, in the expressions where it pays.

use indexmap::IndexMap;
use inkpass::analysis::petgraph::unionfind::UnionFind;
use inkpass::ir::{Flags, Instruction, IntPredicate, Opcode, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::facts::{Fact, Facts};
use super::interval::Interval;
use super::operation::{Operation, Sign, as_extension, is_truncation};

/// An i64 operation that can be done in i32.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) operation: Operation,
    pub(super) range: Interval,
    /// The flags that hold in i32.
    pub(super) flags: Flags,
}

/// Why an operation stays in 64 bits.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// The input with this index does not fit.
    Input(usize, Interval, Sign),
    ShiftAmount(Interval),
    SignedOverflow,
    /// Its result does not fit, and something needs all of it.
    Result(Interval),
    NoPlaceForCast,
}

/// Operations that use each other, and so are narrowed together or not at all.
pub(super) struct Expression<'ir> {
    /// The one that comes last.
    pub(super) root: Instruction<'ir>,
    /// How many i64 operations go, casts to and from i64 among them.
    pub(super) removed: usize,
    pub(super) casts: usize,
}

/// What to do with one function. Everything in it has an order that the input fixes.
#[derive(Default)]
pub(super) struct Plan<'ir> {
    /// In reverse post-order.
    pub(super) steps: IndexMap<Instruction<'ir>, Step, FxBuildHasher>,
    pub(super) expressions: Vec<Expression<'ir>>,
    pub(super) obstacles: Vec<(Instruction<'ir>, Operation, Obstacle)>,
}

impl Step {
    /// The extension that gives the i64 result back from the narrow one, if there is one.
    pub(super) fn extension(self) -> Option<Opcode> {
        match self.operation {
            Operation::Compare(_) => None,
            _ if self.range.fits(Sign::Unsigned) => Some(Opcode::ZExt),
            _ => self.range.fits(Sign::Signed).then_some(Opcode::SExt),
        }
    }
}

impl Expression<'_> {
    pub(super) fn pays(&self) -> bool {
        self.casts <= self.removed
    }
}

impl<'ir> Plan<'ir> {
    /// `code` is in reverse post-order.
    pub(super) fn new(code: &[Instruction<'ir>], facts: &Facts<'ir>) -> Self {
        let mut plan = Self::default();
        // Between calls, one instruction runs only if all do.
        let ends_stretch =
            |it: &Instruction<'ir>| it.is_terminator() || (it.as_call().is_some() && it.has_side_effects());
        code.split_inclusive(ends_stretch).for_each(|stretch| plan.add_legal(stretch, facts));
        plan.drop_lossy();
        plan.drop_unprofitable();
        plan
    }

    fn add_legal(&mut self, stretch: &[Instruction<'ir>], facts: &Facts<'ir>) {
        // A quotient that fits rules out INT32_MIN by -1, for a remainder of the same operands too.
        let operands = |it: &Instruction<'ir>| (it.operand(0), it.operand(1));
        let is_safe_division = |it: &&Instruction<'ir>| {
            it.opcode() == Opcode::SDiv && facts.of(**it).is_some_and(|fact| fact.result.fits(Sign::Signed))
        };
        let safe_divisions: FxHashSet<_> = stretch.iter().filter(is_safe_division).map(operands).collect();
        for &instruction in stretch {
            let Some((operation, fact)) = Operation::of_wide(instruction).zip(facts.of(instruction)) else { continue };
            let quotient_fits = safe_divisions.contains(&operands(&instruction));
            let obstacle = fact.inputs.and_then(|inputs| obstacle_in(operation, inputs, quotient_fits));
            let mut to_cast = operation.inputs(instruction).chain([*instruction]);
            match obstacle.or_else(|| to_cast.any(has_no_place_after).then_some(Obstacle::NoPlaceForCast)) {
                Some(obstacle) => self.obstacles.push((instruction, operation, obstacle)),
                None => {
                    let flags = narrow_flags(operation, instruction.flags(), fact);
                    self.steps.insert(instruction, Step { operation, range: fact.result, flags });
                }
            }
        }
    }

    fn index_of(&self, value: Value<'ir>) -> Option<usize> {
        self.steps.get_index_of(&value.as_instruction()?)
    }

    /// Whether `instruction` gives an i64 that is wanted in full, even after the rewrite.
    fn is_used_wide(&self, instruction: Instruction<'ir>) -> bool {
        instruction.ty().int_bits() == Some(64)
            && instruction.users().any(|user| !is_truncation(user) && !self.steps.contains_key(&user))
    }

    /// Drops each operation whose high bits are needed and cannot be restored. It then needs its inputs' too.
    fn drop_lossy(&mut self) {
        let mut pending: Vec<_> = self.steps.keys().filter(|&&it| self.is_used_wide(it)).map(|it| **it).collect();
        let mut dropped = FxHashSet::default();
        while let Some(value) = pending.pop() {
            let Some((&instruction, step)) = self.index_of(value).and_then(|it| self.steps.get_index(it)) else {
                continue;
            };
            if step.extension().is_none() && dropped.insert(instruction) {
                pending.extend(step.operation.inputs(instruction));
            }
        }
        self.steps.retain(|instruction, step| {
            let is_dropped = dropped.contains(instruction);
            if is_dropped {
                self.obstacles.push((*instruction, step.operation, Obstacle::Result(step.range)));
            }
            !is_dropped
        });
    }

    /// For each step, a number that it shares with the rest of its expression.
    fn group(&self) -> Vec<usize> {
        let mut groups = UnionFind::new(self.steps.len());
        for (index, (&instruction, step)) in self.steps.iter().enumerate() {
            for input in step.operation.inputs(instruction).filter_map(|input| self.index_of(input)) {
                groups.union(index, input);
            }
        }
        groups.into_labeling()
    }

    fn drop_unprofitable(&mut self) {
        let groups = self.group();
        let mut expressions: IndexMap<usize, Expression<'ir>, FxBuildHasher> = IndexMap::default();
        // The inputs from outside, each with the expressions that use it.
        let mut leaves: IndexMap<Value<'ir>, FxHashSet<usize>, FxBuildHasher> = IndexMap::default();
        for ((&instruction, step), &group) in self.steps.iter().zip(&groups) {
            let expression = expressions.entry(group).or_insert(Expression { root: instruction, removed: 0, casts: 0 });
            expression.root = instruction;
            let is_to_i32 = |user: &Instruction<'ir>| is_truncation(*user) && user.ty().int_bits() == Some(32);
            expression.removed += 1 + instruction.users().filter(is_to_i32).count();
            expression.casts += usize::from(self.is_used_wide(instruction));
            for input in step.operation.inputs(instruction) {
                if !input.is_constant() && self.index_of(input).is_none() {
                    leaves.entry(input).or_default().insert(group);
                }
            }
        }
        for (leaf, users) in leaves {
            let source_bits = as_extension(leaf).and_then(|(_, source)| source.ty().int_bits());
            let goes = source_bits.is_some() && users.len() == 1 && leaf.users().all(|it| self.steps.contains_key(&it));
            for group in users {
                expressions.entry(group).and_modify(|expression| {
                    expression.casts += usize::from(source_bits != Some(32));
                    expression.removed += usize::from(goes);
                });
            }
        }
        let mut groups = groups.iter();
        self.steps.retain(|_, _| groups.next().and_then(|group| expressions.get(group)).is_some_and(Expression::pays));
        self.expressions = expressions.into_values().collect();
    }
}

/// Whether `value` is the result of an `invoke`, or a phi in a block that can hold no code.
fn has_no_place_after(value: Value<'_>) -> bool {
    value.as_instruction().is_some_and(|instruction| {
        let is_dispatch = instruction.block().terminator().is_some_and(|it| it.opcode() == Opcode::CatchSwitch);
        instruction.is_terminator() || is_dispatch
    })
}

/// What, if anything, keeps the low 32 bits of the result from following from those of the inputs.
fn obstacle_in(operation: Operation, inputs: [Interval; 2], quotient_fits: bool) -> Option<Obstacle> {
    use IntPredicate::{SGE, SGT, SLE, SLT};
    use Opcode::*;
    let misfit =
        |index: usize, sign| (!inputs[index].fits(sign)).then_some(Obstacle::Input(index, inputs[index], sign));
    let both = |sign| misfit(0, sign).or(misfit(1, sign));
    let amount = (!inputs[1].is_shift_amount(32)).then_some(Obstacle::ShiftAmount(inputs[1]));
    match operation {
        Operation::Binary(Shl) => amount,
        Operation::Binary(LShr) => amount.or(misfit(0, Sign::Unsigned)),
        Operation::Binary(AShr) => amount.or(misfit(0, Sign::Signed)),
        Operation::Binary(UDiv | URem) => both(Sign::Unsigned),
        Operation::Binary(SDiv | SRem) => {
            let may_overflow = inputs[0].contains(i32::MIN) && inputs[1].contains(-1) && !quotient_fits;
            both(Sign::Signed).or(may_overflow.then_some(Obstacle::SignedOverflow))
        }
        Operation::Binary(_) | Operation::Select | Operation::Phi => None,
        Operation::Min(Sign::Signed) | Operation::Max(Sign::Signed) | Operation::Compare(SGE | SGT | SLE | SLT) => {
            both(Sign::Signed)
        }
        // Sign extension keeps unsigned order and equality too, but both inputs must be extended alike.
        Operation::Min(Sign::Unsigned) | Operation::Max(Sign::Unsigned) | Operation::Compare(_) => {
            both(Sign::Signed).and(both(Sign::Unsigned))
        }
    }
}

fn narrow_flags(operation: Operation, wide: Flags, fact: Fact) -> Flags {
    let Some(inputs) = fact.inputs else { return Flags::empty() };
    let inputs_fit = |sign| inputs.iter().all(|input| input.fits(sign));
    let when = |holds: bool, flag: Flags| if holds { flag } else { Flags::empty() };
    match operation {
        // With inputs that fit, the i64 result is the true one, so its range tells whether i32 wraps.
        Operation::Binary(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) => {
            let all_fit = |sign| inputs_fit(sign) && fact.result.fits(sign);
            when(all_fit(Sign::Signed), Flags::NSW) | when(all_fit(Sign::Unsigned), Flags::NUW)
        }
        Operation::Compare(_) => when(inputs_fit(Sign::Signed), wide & Flags::SAME_SIGN),
        _ => wide & (Flags::EXACT | Flags::DISJOINT),
    }
}
