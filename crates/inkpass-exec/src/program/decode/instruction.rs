//! Arithmetic, comparisons and casts, and the choice of who decodes the rest.

use inkpass_llvm::ir::{Clause, Flags, Instruction, Kind, Opcode, Type, Value};

use super::{Body, format_of};
use crate::arithmetic::float::Licence;
use crate::arithmetic::float_functions::FloatFunction;
use crate::program::code::{Action, Operation};
use crate::value::{Result, not_modelled};

impl<'ir> Body<'_, 'ir> {
    pub(super) fn decode(&mut self, instruction: Instruction<'ir>) -> Result<()> {
        let (opcode, flags, licence) = (instruction.opcode(), instruction.flags(), self.licence(instruction));
        let action = match instruction.kind() {
            _ if instruction.as_call().is_some() => return instruction.as_call().map_or(Ok(()), |it| self.call(it)),
            _ if instruction.is_terminator() => self.terminator(instruction)?,
            Kind::Binary(it) => match (it.ty().scalar().float_format(), it.ty().int_bits()) {
                (Some(format), _) => self.lanes(Operation::Float(opcode, licence, format), &[it.left(), it.right()])?,
                (_, Some(bits @ 129..)) => {
                    Action::WideBinary(opcode, flags, bits, self.operand(it.left())?, self.operand(it.right())?)
                }
                _ => self.lanes(Operation::Integer(opcode, flags), &[it.left(), it.right()])?,
            },
            Kind::Negate(it) => self
                .lanes(Operation::FloatFunction(FloatFunction::Negate, licence, format_of(it.ty())?), &[it.value()])?,
            Kind::IntCompare(it) => match it.left().ty().int_bits() {
                Some(bits @ 129..) => Action::WideCompare(
                    it.predicate(),
                    flags,
                    bits,
                    self.operand(it.left())?,
                    self.operand(it.right())?,
                ),
                _ => {
                    self.hint(it.left(), it.right());
                    self.lanes(Operation::Compare(it.predicate(), flags), &[it.left(), it.right()])?
                }
            },
            Kind::FloatCompare(it) => {
                let operation = Operation::CompareFloats(it.predicate(), licence, format_of(it.left().ty())?);
                self.hint(it.left(), it.right());
                self.lanes(operation, &[it.left(), it.right()])?
            }
            Kind::Cast(it) => self.cast(opcode, licence, it.value(), it.ty())?,
            Kind::Select(it) => {
                let (then, otherwise) = (self.operand(it.then())?, self.operand(it.otherwise())?);
                let condition = self.input(it.condition())?;
                self.emit(instruction, Action::Select { condition, then, otherwise })?;
                return self.apply_flags(instruction);
            }
            Kind::Phi(_) => return self.apply_flags(instruction),
            Kind::Freeze(it) => Action::Freeze(self.operand(it.value())?, self.shape(it.ty())?),
            Kind::Fence(_) => return Ok(()),
            Kind::LandingPad(it) => {
                let mut catches = Vec::new();
                for clause in it.clauses() {
                    let Clause::Catch(ty) = clause else { return Err(not_modelled("an exception filter")) };
                    catches.push(ty.strip_casts().as_global().map(|it| self.decoder.meet(it)));
                }
                Action::LandingPad { catches, is_cleanup: it.is_cleanup() }
            }
            _ => self.on_memory(instruction).transpose().unwrap_or_else(|| self.on_parts(instruction))?,
        };
        self.emit(instruction, action)
    }

    /// The fast-math flags of a `phi` or `select`, on what it has given.
    fn apply_flags(&mut self, instruction: Instruction<'ir>) -> Result<()> {
        if !instruction.flags().intersects(Flags::NO_NANS | Flags::NO_INFINITIES | Flags::NO_SIGNED_ZEROS) {
            return Ok(());
        }
        let action =
            self.lanes(Operation::PassOn(instruction.flags(), format_of(instruction.ty())?), &[*instruction])?;
        self.emit(instruction, action)
    }

    fn cast(&mut self, opcode: Opcode, licence: Licence, value: Value<'ir>, to: Type<'ir>) -> Result<Action> {
        let (source, target) = (self.shape(value.ty())?, self.shape(to)?);
        Ok(match (value.ty().int_bits(), to.int_bits()) {
            _ if opcode == Opcode::BitCast && source.lanes().eq(target.lanes()) => Action::Gather(self.scalars(value)?),
            _ if opcode == Opcode::BitCast => Action::Regroup(self.operand(value)?, source, target),
            (Some(from), Some(to)) if from.max(to) > 128 => {
                Action::WideResize(opcode, licence.flags, (from, to), self.operand(value)?)
            }
            (_, Some(129..)) => return Err(not_modelled(format_args!("a conversion to `{to}`"))),
            _ => self.lanes(Operation::Cast(opcode, licence, target.lane()), &[value])?,
        })
    }
}
