//! Operations on one lane, with addresses and choices seen to.

use inkpass_llvm::ir::{AtomicOperation, Flags, FloatFormat, Opcode};
use inkpass_llvm::versions::PTR_TO_ADDR;

use super::machine::Machine;
use super::version::Role;
use crate::arithmetic::float::{self, Licence};
use crate::arithmetic::float_functions::FloatFunction;
use crate::arithmetic::integer_functions::IntegerFunction;
use crate::arithmetic::{cast, integer};
use crate::program::code::Operation;
use crate::value::{Lane, Result, Scalar, mask, not_modelled};

impl Machine<'_, '_> {
    /// `lane` is the type of the first operand. Those that the operation does not take are 0.
    pub(super) fn apply(&self, operation: Operation, lane: Lane, operands: [Scalar; 3]) -> Result<Scalar> {
        let has_address = operands.iter().any(|it| it.object != 0);
        if has_address && let Some(result) = self.apply_to_address(operation, lane, operands)? {
            return Ok(result);
        }
        let numbers @ [x, y, _] = if has_address { operands.map(|it| self.number(lane, it)) } else { operands };
        let (result, licence) = match operation {
            Operation::Integer(opcode, flags) => return integer::binary(opcode, flags, lane.bits(), x, y),
            Operation::Compare(predicate, flags) => return Ok(integer::compare(predicate, flags, lane.bits(), x, y)),
            Operation::IntegerFunction(function, bits) => return Ok(function.apply(lane.bits(), bits, numbers)),
            // Null may be any number in another address space.
            Operation::Cast(Opcode::AddrSpaceCast, _, to) => {
                (Scalar { unknown: to.mask(), bits: x.bits & to.mask(), ..x }, None)
            }
            Operation::Cast(Opcode::IntToPtr, licence, to) => {
                return Ok(self.pointer_to(cast::cast(Opcode::ZExt, licence, lane, to, x)));
            }
            Operation::Cast(opcode, licence, to) => (cast::cast(opcode, licence, lane, to, x), Some(licence)),
            Operation::Float(opcode, licence, format) => {
                let mut result = float::binary(opcode, licence, format, x, y);
                if self.flips_zero(licence, format, result) {
                    result.bits ^= float::sign_bit(format);
                }
                (result, Some(licence))
            }
            Operation::CompareFloats(predicate, licence, format) => {
                (float::compare(predicate, licence, format, x, y), None)
            }
            Operation::FloatFunction(function, licence, format) => {
                (function.apply(licence, format, numbers), Some(licence))
            }
            Operation::PassOn(flags, format) => (float::pass_on(format, flags, x), None),
            Operation::Saturate(format, bits, is_signed) => (cast::saturate(format, bits, is_signed, x), None),
            Operation::Choice(example, lane) => (Scalar { bits: example, ..Scalar::undef(lane) }, None),
            Operation::IsClass(format, flushes) => {
                let (possible, wanted) = (float::classes(format, x), y.bits as u32);
                // Where subnormal numbers are read as zero, LLVM makes an `fcmp` of this, which is run without flushing.
                let is_open = (possible & wanted != 0 && possible & !wanted != 0)
                    || (flushes && possible & float::SUBNORMAL != 0);
                (Scalar { bits: (possible & wanted != 0).into(), unknown: is_open.into(), ..x }, None)
            }
        };
        // What may be any number may also be one that `nnan` or `ninf` forbids.
        let is_fragile = licence.is_some_and(|it| it.flags.intersects(Flags::NO_NANS | Flags::NO_INFINITIES));
        Ok(match self.role {
            _ if result.is_poison => Scalar::POISON,
            Role::After => Scalar { unknown: 0, ..result },
            Role::Before if is_fragile && result.unknown.count_ones() > 1 => Scalar::POISON,
            Role::Before => result,
        })
    }

    /// On some inputs the second version uses its `nsz`, so that one that a pass has made up shows.
    fn flips_zero(&self, licence: Licence, format: FloatFormat, result: Scalar) -> bool {
        self.role == Role::After
            && licence.flags.contains(Flags::NO_SIGNED_ZEROS)
            && !self.frame.code.ignores_zero_signs
            && result.bits & !float::sign_bit(format) == 0
            && self.input.dice("zeros").percent(25)
    }

    /// The operations whose result does not depend on where an object lies, or is an address in it.
    fn apply_to_address(&self, operation: Operation, lane: Lane, [x, y, _]: [Scalar; 3]) -> Result<Option<Scalar>> {
        let (is_plain, has_one) = (x.is_known() && y.is_known(), (x.object == 0) != (y.object == 0));
        Ok(match operation {
            Operation::Compare(predicate, flags) => Some(self.compare(predicate, flags, lane, x, y)),
            Operation::Integer(opcode @ (Opcode::Add | Opcode::Sub), flags) if is_plain => {
                let result = integer::binary(opcode, flags, lane.bits(), x, y)?;
                match opcode {
                    _ if result.is_poison => Some(result),
                    Opcode::Sub if x.object == y.object => Some(result),
                    _ if has_one && (opcode == Opcode::Add || y.object == 0) => {
                        Some(Scalar { object: x.object | y.object, ..result })
                    }
                    _ => None,
                }
            }
            Operation::Cast(Opcode::IntToPtr, _, to) if x.bits <= to.mask() => Some(self.pointer_to(x)),
            Operation::Cast(opcode, _, to) if opcode == Opcode::PtrToInt || Some(opcode) == PTR_TO_ADDR => {
                (to == Lane::Int(lane.bits())).then_some(x)
            }
            Operation::Cast(Opcode::AddrSpaceCast, _, to) if x.bits <= to.mask() => Some(x),
            _ => None,
        })
    }

    /// What an `atomicrmw` writes.
    pub(super) fn updated(
        &self,
        operation: AtomicOperation,
        licence: Licence,
        lane: Lane,
        old: Scalar,
        value: Scalar,
    ) -> Result<Scalar> {
        use AtomicOperation::*;
        let on_integers = |opcode| Operation::Integer(opcode, Flags::empty());
        let function = |function| Operation::IntegerFunction(function, lane.bits());
        let (x, y) = (old.bits, value.bits);
        let operation = match (operation, lane) {
            (Exchange, _) => return Ok(value),
            (Add, _) => on_integers(Opcode::Add),
            (Sub, _) => on_integers(Opcode::Sub),
            (And, _) => on_integers(Opcode::And),
            (Or, _) => on_integers(Opcode::Or),
            (Xor, _) => on_integers(Opcode::Xor),
            (SMin | UMin, _) => function(IntegerFunction::Min(operation == SMin)),
            (SMax | UMax, _) => function(IntegerFunction::Max(operation == SMax)),
            (SubSaturating, _) => function(IntegerFunction::Saturating(Opcode::Sub, false)),
            (FAdd, Lane::Float(format)) => Operation::Float(Opcode::FAdd, licence, format),
            (FSub, Lane::Float(format)) => Operation::Float(Opcode::FSub, licence, format),
            (FMin | FMax | FMinimum | FMaximum, Lane::Float(format)) => {
                let (is_max, keeps_nan) =
                    (matches!(operation, FMax | FMaximum), matches!(operation, FMinimum | FMaximum));
                Operation::FloatFunction(FloatFunction::Extreme { is_max, keeps_nan }, licence, format)
            }
            _ if !self.number(lane, old).is_known() || !self.number(lane, value).is_known() => {
                return Ok(Scalar::POISON);
            }
            (Nand, _) => return Ok(Scalar::of(!(x & y) & mask(lane.bits()))),
            (IncrementWrap, _) => return Ok(Scalar::of(if x >= y { 0 } else { x + 1 })),
            (DecrementWrap, _) => return Ok(Scalar::of(if x == 0 || x > y { y } else { x - 1 })),
            (SubIfFits, _) => return Ok(Scalar::of(x.checked_sub(y).unwrap_or(x))),
            _ => return Err(not_modelled(format_args!("the atomic operation {operation:?}"))),
        };
        self.apply(operation, lane, [old, value, Scalar::default()])
    }
}
