//! Instructions that compute a value from their operands alone. Their opcode and flags are the instruction's.

use inkwell::llvm_sys::core::{LLVMGetFCmpPredicate, LLVMGetICmpPredicate};
use inkwell::{FloatPredicate, IntPredicate};

use super::declare::view;
use crate::ir::handles::{Instruction, Value};

view! {
    /// An arithmetic or bitwise operation on two values, such as `add`, `shl` or `fdiv`.
    Binary {
        /// The first operand.
        left = 0,
        /// The second operand.
        right = 1,
    }
}

view! {
    /// `fneg`.
    Negate {
        /// What is negated.
        value = 0,
    }
}

view! {
    /// A conversion, such as `zext` or `ptrtoint`, to the instruction's type.
    Cast {
        /// What is converted.
        value = 0,
    }
}

view! {
    /// `icmp`.
    IntCompare {
        /// The first operand.
        left = 0,
        /// The second operand.
        right = 1,
    }
}

view! {
    /// `fcmp`.
    FloatCompare {
        /// The first operand.
        left = 0,
        /// The second operand.
        right = 1,
    }
}

view! {
    /// `select`.
    Select {
        /// An `i1`, or a vector of them.
        condition = 0,
        /// The result where the condition holds.
        then = 1,
        /// The result where it does not.
        otherwise = 2,
    }
}

view! {
    /// `freeze`.
    Freeze {
        /// What is frozen.
        value = 0,
    }
}

impl IntCompare<'_> {
    /// How the operands are compared.
    pub fn predicate(self) -> IntPredicate {
        // SAFETY: the instruction is an `icmp`.
        unsafe { LLVMGetICmpPredicate(self.raw()) }.into()
    }
}

impl FloatCompare<'_> {
    /// How the operands are compared.
    pub fn predicate(self) -> FloatPredicate {
        // SAFETY: the instruction is an `fcmp`.
        unsafe { LLVMGetFCmpPredicate(self.raw()) }.into()
    }
}
