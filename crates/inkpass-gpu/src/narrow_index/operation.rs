//! The instructions that the pass understands.

use inkpass::ir::{Instruction, IntPredicate, Opcode, Value};

/// How bits are read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// An operation on scalar integers that has the same form at every width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Binary(Opcode),
    Min(Sign),
    Max(Sign),
    Compare(IntPredicate),
    Select,
    Phi,
}

impl Operation {
    /// The operation that `instruction` is, if it works on integers of at most 64 bits.
    pub(super) fn of(instruction: Instruction<'_>) -> Option<Self> {
        Self::with_width(instruction).filter(|&(_, bits)| bits <= 64).map(|(operation, _)| operation)
    }

    /// The operation that `instruction` is, if it works on i64.
    pub(super) fn of_wide(instruction: Instruction<'_>) -> Option<Self> {
        Self::with_width(instruction).filter(|&(_, bits)| bits == 64).map(|(operation, _)| operation)
    }

    fn with_width(instruction: Instruction<'_>) -> Option<(Self, u32)> {
        use Opcode::*;
        let bits = instruction.ty().int_bits()?;
        let operation = match instruction.opcode() {
            opcode @ (Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor) => {
                Self::Binary(opcode)
            }
            ICmp => {
                return Some((Self::Compare(instruction.int_predicate()?), instruction.operand(0)?.ty().int_bits()?));
            }
            Select => Self::Select,
            Phi => Self::Phi,
            Call => {
                let callee = instruction.as_call()?.called_value().as_function()?.name();
                let (name, _) = callee.strip_prefix("llvm.")?.split_once('.')?;
                [Self::Min(Sign::Signed), Self::Min(Sign::Unsigned), Self::Max(Sign::Signed), Self::Max(Sign::Unsigned)]
                    .into_iter()
                    .find(|operation| operation.name() == name)?
            }
            _ => return None,
        };
        Some((operation, bits))
    }

    /// The operands that have the operation's width: not a select's condition, nor a callee.
    pub(super) fn inputs<'ir>(self, instruction: Instruction<'ir>) -> impl Iterator<Item = Value<'ir>> {
        let (first, count) = match self {
            Self::Phi => (0, usize::MAX),
            Self::Select => (1, 2),
            _ => (0, 2),
        };
        instruction.operands().skip(first).take(count)
    }

    /// Its name in IR, without `llvm.`.
    pub(super) fn name(self) -> String {
        match self {
            Self::Binary(opcode) => return format!("{opcode:?}").to_lowercase(),
            Self::Min(Sign::Signed) => "smin",
            Self::Min(Sign::Unsigned) => "umin",
            Self::Max(Sign::Signed) => "smax",
            Self::Max(Sign::Unsigned) => "umax",
            Self::Compare(_) => "icmp",
            Self::Select => "select",
            Self::Phi => "phi",
        }
        .to_owned()
    }
}

/// The opcode and source of `value`, if it extends an integer of at most 32 bits.
pub(super) fn as_extension(value: Value<'_>) -> Option<(Opcode, Value<'_>)> {
    let opcode = value.as_instruction()?.opcode();
    let source = value.operand(0).filter(|_| matches!(opcode, Opcode::ZExt | Opcode::SExt))?;
    (source.ty().int_bits()? <= 32).then_some((opcode, source))
}

/// Whether `instruction` is a `trunc` that keeps at most the low 32 bits.
pub(super) fn is_truncation(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::Trunc && instruction.ty().int_bits().is_some_and(|bits| bits <= 32)
}
