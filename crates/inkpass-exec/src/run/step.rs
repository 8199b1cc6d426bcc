//! One step that neither calls nor returns.

use inkpass_llvm::ir::{Flags, IntPredicate};

use super::input::Wish;
use super::machine::{Event, Machine};
use super::memory::{Fill, Home};
use super::page::Byte;
use super::version::Role;
use crate::arithmetic::{cast, integer, wide};
use crate::program::code::{Access, Action, Edge, Input, Operand, Operation, Step, selector};
use crate::value::{FIRST_LOCAL, Lane, Result, Scalar, Stop, digest, not_modelled};

pub(super) const VOLATILE_LOAD: &str = "a volatile load";
pub(super) const VOLATILE_STORE: &str = "a volatile store";

const BAD_BRANCH: &str = "a branch on poison or `undef`";

impl<'p> Machine<'p, '_> {
    pub(super) fn follow(&mut self, edge: &Edge) -> Result<()> {
        // Phis take their values all at once.
        let mut values = std::mem::take(&mut self.scratch);
        for &(_, from) in &edge.moves {
            values.push(self.get(from)?);
        }
        for (&(to, _), value) in edge.moves.iter().zip(values.drain(..)) {
            self.set(to, value);
        }
        (self.scratch, self.frame.step) = (values, edge.target as usize);
        self.spend(edge.moves.len() as u64 / 2)
    }

    /// Follows `edge` of the jump `action`, and notes the turn.
    pub(super) fn take(&mut self, action: &Action, edge: &Edge) -> Result<()> {
        if self.role == Role::Before && !matches!(action, Action::Jump(_)) {
            if let Action::Switch(value, cases, _) = action {
                let (value, case) = (self.get(*value)?, cases.get(self.dice.below(cases.len())).map_or(0, |it| it.0));
                self.trace.path.compare(self.probe(value, Scalar::of(case)));
            }
            let identity = digest((self.frame.code.marks[self.frame.step], edge.target));
            self.trace.path.turn(identity, self.frame.step, self.callers.is_empty());
        }
        self.follow(edge)
    }

    /// Notes the operands of the step at which the two versions first differ.
    pub(super) fn meet_suspect(&mut self, action: &Action) -> Result<()> {
        let mut probe = self.probe(Scalar::default(), Scalar::default());
        if let Action::Lanes(operation, inputs) = action {
            for (operand, input) in probe.operands.iter_mut().zip(inputs) {
                *operand = self.get(input.first)?;
            }
            probe.arithmetic_bits =
                inputs.first().filter(|_| matches!(operation, Operation::Integer(..))).map(|it| it.lane.bits());
        }
        (self.trace.path.suspect, self.trace.path.at_suspect) = (None, Some(probe));
        Ok(())
    }

    /// The edge that `action` takes, if it is a jump.
    pub(super) fn edge_of(&mut self, action: &'p Action) -> Result<Option<&'p Edge>> {
        let mut steering = |operand| self.get(operand).and_then(|value| self.certain(value, BAD_BRANCH));
        Ok(Some(match action {
            Action::Jump(edge) => edge,
            Action::Branch(condition, then, otherwise) => {
                if steering(*condition)? != 0 {
                    then
                } else {
                    otherwise
                }
            }
            Action::Switch(value, cases, default) => {
                cases.binary_search_by_key(&steering(*value)?, |case| case.0).map_or(default, |index| &cases[index].1)
            }
            Action::IndirectJump(address, cases) => {
                let address = steering(*address)?;
                &cases
                    .iter()
                    .find(|case| case.0 == address)
                    .ok_or_else(|| not_modelled("a jump to an address that no block has"))?
                    .1
            }
            _ => return Ok(None),
        }))
    }

    #[inline(always)]
    fn lane_of(&mut self, input: Input, lane: u32) -> Result<Scalar> {
        self.chosen(input.first + lane * input.stride)
    }

    fn number_of(&mut self, input: Input) -> Result<Scalar> {
        let value = self.chosen(input.first)?;
        Ok(self.number(input.lane, value))
    }

    fn limbs(&mut self, first: Operand, bits: u32) -> Result<Vec<Scalar>> {
        self.spend(u64::from(bits / 128).pow(2) + 8)?;
        (first..first + bits.div_ceil(128))
            .map(|limb| self.chosen(limb).map(|it| self.number(Lane::Int(bits.min(128)), it)))
            .collect()
    }

    pub(super) fn compute(&mut self, step: &'p Step) -> Result<()> {
        let Step { result, count, ref action } = *step;
        match *action {
            Action::Lanes(operation, ref inputs) => {
                for lane in 0..count {
                    let mut operands = [Scalar::default(); 3];
                    for (operand, &input) in operands.iter_mut().zip(inputs) {
                        *operand = self.lane_of(input, lane)?;
                    }
                    if self.role == Role::Before && matches!(operation, Operation::Compare(..)) {
                        self.trace.path.compare(self.probe(operands[0], operands[1]));
                    }
                    let value = self.apply(operation, inputs.first().map_or(Lane::Int(1), |it| it.lane), operands)?;
                    self.set(result + lane, value);
                }
            }
            Action::Reduce(operation, ref inputs, length) => {
                let (vector, mut total) = (inputs[inputs.len() - 1], self.lane_of(inputs[0], 0)?);
                for lane in u32::from(inputs.len() == 1)..length {
                    let next = self.lane_of(vector, lane)?;
                    total = self.apply(operation, vector.lane, [total, next, Scalar::default()])?;
                }
                self.set(result, total);
            }
            Action::WideBinary(opcode, flags, bits, x, y) => {
                let value = wide::binary(opcode, flags, bits, &self.limbs(x, bits)?, &self.limbs(y, bits)?)?;
                self.set_all(result, value);
            }
            Action::WideCompare(predicate, flags, bits, x, y) => {
                let value = wide::compare(predicate, flags, bits, &self.limbs(x, bits)?, &self.limbs(y, bits)?);
                self.set(result, value);
            }
            Action::WideResize(opcode, flags, (from, to), x) => {
                self.spend(u64::from(to / 128).pow(2))?;
                let value = wide::resize(opcode, flags, from, to, &self.limbs(x, from)?);
                self.set_all(result, value);
            }
            Action::Regroup(value, ref from, ref to) => {
                let scalars = self.get_all(value, from.len())?;
                let lanes: Vec<_> = from.lanes().zip(scalars).map(|(lane, it)| (lane, self.number(lane, it))).collect();
                self.set_all(result, cast::regroup(&lanes, to.lanes()));
            }
            Action::Gather(ref parts) => {
                for (register, &part) in (result..).zip(parts) {
                    let value = self.get(part)?;
                    self.set(register, value);
                }
            }
            Action::Select { condition, then, otherwise } => {
                let mut picks = self.lane_of(condition, 0)?;
                for lane in 0..count {
                    if condition.stride != 0 && lane > 0 {
                        picks = self.lane_of(condition, lane)?;
                    }
                    let value = match picks {
                        _ if picks.is_poison => Scalar::POISON,
                        _ if picks.unknown != 0 => integer::either(self.get(then + lane)?, self.get(otherwise + lane)?),
                        _ => self.get(if picks.bits != 0 { then } else { otherwise } + lane)?,
                    };
                    self.set(result + lane, value);
                }
            }
            Action::Freeze(value, ref shape) => {
                for (lane, index) in shape.lanes().zip(0..) {
                    let given = self.get(value + index)?;
                    let open = if given.is_poison { Scalar::undef(lane) } else { given };
                    let frozen = if open.unknown != 0 && self.role == Role::After { self.choose(open) } else { open };
                    self.set(result + index, frozen);
                }
            }
            Action::Extract { vector, length, index } => {
                let index = self.number_of(index)?;
                let is_inside = index.is_known() && index.bits < length.into();
                let value = if is_inside { self.get(vector + index.bits as u32)? } else { Scalar::POISON };
                self.set(result, value);
            }
            Action::Insert { vector, element, index } => {
                let index = self.number_of(index)?;
                for lane in 0..count {
                    let value = match index.bits {
                        place if !index.is_known() || place >= count.into() => Scalar::POISON,
                        place => self.get(if place == lane.into() { element } else { vector + lane })?,
                    };
                    self.set(result + lane, value);
                }
            }
            Action::Constrain(value, ref shape, ref promise) => {
                let mut values = self.get_all(value, shape.len())?;
                match self.hold_to(promise, shape, &mut values) {
                    // Only poison may have been at stake.
                    Err(Stop::Undefined(_)) if count == 0 && self.role == Role::After => {
                        return Err(not_modelled("a broken promise about an intrinsic's operand"));
                    }
                    held => held?,
                }
                self.set_all(result, values.into_iter().take(count as usize));
            }
            Action::Assume(condition) => {
                let (value, fault) = (self.get(condition)?, "an assumption that does not hold");
                if self.certain(value, fault)? == 0 {
                    return Err(Stop::Undefined(fault));
                }
            }
            Action::Address(ref address) => {
                for lane in 0..count {
                    let value = self.address(address, lane)?;
                    self.set(result + lane, value);
                }
            }
            Action::LandingPad { .. } if count == 2 => {
                // All that a program may do with the exception is to hand it to outside functions.
                self.set_all(result, [Scalar::of(1 << 12), Scalar::of(selector(self.thrown))]);
            }
            Action::LandingPad { .. } => return Err(not_modelled("this personality")),
            Action::Unreachable => return Err(Stop::Undefined("`unreachable` is reached")),
            Action::ForbiddenStore => return Err(Stop::Undefined("a store that `readonly` or `memory(…)` rules out")),
            Action::NotModelled(ref reason) => return Err(Stop::Unknown(reason.clone().into())),
            _ => self.touch_memory(step)?,
        }
        Ok(())
    }

    fn touch_memory(&mut self, step: &'p Step) -> Result<()> {
        let Step { result, count, ref action } = *step;
        match *action {
            Action::Alloca { size, count, alignment } => {
                let count = self.number_of(count).and_then(|it| self.certain(it, "an `alloca` of unknown size"))?;
                let size = u64::try_from(count).unwrap_or(u64::MAX).saturating_mul(size);
                let object = self.trace.memory.allocate(Home::Stack, size, alignment, Fill::Byte(Byte::UNDEF))?;
                self.set(result, Scalar { object, ..Scalar::of(self.trace.memory.object(object).base.into()) });
            }
            Action::Lifetime(pointer, starts) => {
                let id = self.get(pointer)?.object;
                if id >= FIRST_LOCAL && matches!(self.trace.memory.object(id).home, Home::Stack) {
                    let size = self.trace.memory.object(id).size;
                    self.spend(size / 128)?;
                    self.trace.memory.set_live(id, starts);
                    self.trace.memory.clear(id);
                    self.claims.forget(id, size);
                }
            }
            Action::Load(ref access) => {
                self.load(access, result)?;
                self.note_volatile(VOLATILE_LOAD, access, None)?;
                if let Some(promise) = &access.promise {
                    let mut values = self.get_all(result, count as usize)?;
                    self.hold_to(promise, &access.shape, &mut values)?;
                    self.set_all(result, values);
                }
            }
            Action::Store(ref access, value) => {
                self.store(access, value)?;
                self.note_volatile(VOLATILE_STORE, access, Some(value))?;
            }
            Action::Update(ref access, operation, value, licence) => {
                let pointer = self.get(access.pointer)?;
                let (object, start) = self.place(pointer, access.shape.size, access.alignment)?;
                for (&(lane, offset), index) in access.shape.leaves.iter().zip(0..) {
                    let old = self.read_scalar((object, start + offset), lane, &access.tag, Wish::default())?;
                    self.set(result + index, old);
                    let (old, value) = (self.chosen(result + index)?, self.chosen(value + index)?);
                    self.write_scalar(
                        (object, start + offset),
                        lane,
                        self.updated(operation, licence, lane, old, value)?,
                        &access.tag,
                    )?;
                }
            }
            Action::Exchange { ref access, expected, desired } => {
                self.load(access, result)?;
                let (old, expected) = (self.chosen(result)?, self.chosen(expected)?);
                let is_equal = self.compare(IntPredicate::EQ, Flags::empty(), access.shape.lane(), old, expected);
                if !is_equal.is_known() {
                    return Err(not_modelled("a `cmpxchg` on poison or `undef`"));
                }
                if is_equal.bits != 0 {
                    self.store(access, desired)?;
                }
                self.set(result + 1, is_equal);
            }
            _ => {}
        }
        Ok(())
    }

    /// A volatile access outside the stack is seen from outside.
    fn note_volatile(&mut self, name: &str, access: &Access, value: Option<Operand>) -> Result<()> {
        if !access.is_volatile {
            return Ok(());
        }
        let pointer = self.get(access.pointer)?;
        if self.is_visible(pointer) {
            let mut arguments = vec![(Lane::Pointer(64), pointer)];
            if let Some(value) = value {
                arguments.extend(access.shape.lanes().zip(self.get_all(value, access.shape.len())?));
            }
            let (location, pointees, kept) = (self.location(), Vec::new(), Vec::new());
            self.trace.events.push(Event { name: name.into(), arguments, pointees, kept, pages: None, location });
        }
        Ok(())
    }

    /// After a change to the module, a slot of the stack may be one of its own variables, or the other way round.
    pub(super) fn is_visible(&self, pointer: Scalar) -> bool {
        (1..FIRST_LOCAL).contains(&pointer.object) || self.exported(pointer.object).is_some()
    }
}
