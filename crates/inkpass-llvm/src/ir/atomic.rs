//! What an atomic instruction says.

use inkwell::AtomicOrdering;
use inkwell::llvm_sys::LLVMAtomicRMWBinOp as Raw;
use inkwell::llvm_sys::core::*;
use inkwell::values::InstructionOpcode as Opcode;

use super::handles::Instruction;
use super::types::TypeKind;
use crate::ffi::Str;

unsafe extern "C" {
    fn ink_sync_scope(atomic: Instruction<'_>) -> Str<'_>;
}

/// The atomic part of a load, store, `atomicrmw`, `cmpxchg` or `fence`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atomic {
    /// Its ordering; for a `cmpxchg`, that on success.
    pub ordering: AtomicOrdering,
    /// Its synchronization scope. Empty for the whole system.
    pub scope: String,
    /// What an `atomicrmw` does.
    pub operation: Option<AtomicOperation>,
}

/// What an `atomicrmw` does to the value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicOperation {
    /// `xchg`.
    Exchange,
    /// `add`.
    Add,
    /// `sub`.
    Sub,
    /// `and`.
    And,
    /// `or`.
    Or,
    /// `xor`.
    Xor,
    /// `min`.
    SMin,
    /// `max`.
    SMax,
    /// `umin`.
    UMin,
    /// `umax`.
    UMax,
    /// `fadd`.
    FAdd,
    /// `fsub`.
    FSub,
    /// `fmin`.
    FMin,
    /// `fmax`.
    FMax,
    /// `nand`.
    Nand,
    /// `fminimum`.
    FMinimum,
    /// `fmaximum`.
    FMaximum,
    /// `uinc_wrap`.
    IncrementWrap,
    /// `udec_wrap`.
    DecrementWrap,
    /// `usub_cond`.
    SubIfFits,
    /// `usub_sat`.
    SubSaturating,
}

impl AtomicOperation {
    pub(super) fn from_raw(raw: Raw) -> Self {
        match raw {
            Raw::LLVMAtomicRMWBinOpXchg => Self::Exchange,
            Raw::LLVMAtomicRMWBinOpAdd => Self::Add,
            Raw::LLVMAtomicRMWBinOpSub => Self::Sub,
            Raw::LLVMAtomicRMWBinOpAnd => Self::And,
            Raw::LLVMAtomicRMWBinOpOr => Self::Or,
            Raw::LLVMAtomicRMWBinOpXor => Self::Xor,
            Raw::LLVMAtomicRMWBinOpMin => Self::SMin,
            Raw::LLVMAtomicRMWBinOpMax => Self::SMax,
            Raw::LLVMAtomicRMWBinOpUMin => Self::UMin,
            Raw::LLVMAtomicRMWBinOpUMax => Self::UMax,
            Raw::LLVMAtomicRMWBinOpFAdd => Self::FAdd,
            Raw::LLVMAtomicRMWBinOpFSub => Self::FSub,
            Raw::LLVMAtomicRMWBinOpFMin => Self::FMin,
            Raw::LLVMAtomicRMWBinOpFMax => Self::FMax,
            Raw::LLVMAtomicRMWBinOpNand => Self::Nand,
            Raw::LLVMAtomicRMWBinOpFMinimum => Self::FMinimum,
            Raw::LLVMAtomicRMWBinOpFMaximum => Self::FMaximum,
            Raw::LLVMAtomicRMWBinOpUIncWrap => Self::IncrementWrap,
            Raw::LLVMAtomicRMWBinOpUDecWrap => Self::DecrementWrap,
            Raw::LLVMAtomicRMWBinOpUSubCond => Self::SubIfFits,
            Raw::LLVMAtomicRMWBinOpUSubSat => Self::SubSaturating,
        }
    }

    /// LLVM's operation, and the only kind of type that it takes, if there is one.
    pub(crate) fn raw(self) -> (Raw, Option<TypeKind>) {
        let (integer, float) = (Some(TypeKind::Integer), Some(TypeKind::Float));
        match self {
            Self::Exchange => (Raw::LLVMAtomicRMWBinOpXchg, None),
            Self::Add => (Raw::LLVMAtomicRMWBinOpAdd, integer),
            Self::Sub => (Raw::LLVMAtomicRMWBinOpSub, integer),
            Self::And => (Raw::LLVMAtomicRMWBinOpAnd, integer),
            Self::Or => (Raw::LLVMAtomicRMWBinOpOr, integer),
            Self::Xor => (Raw::LLVMAtomicRMWBinOpXor, integer),
            Self::SMin => (Raw::LLVMAtomicRMWBinOpMin, integer),
            Self::SMax => (Raw::LLVMAtomicRMWBinOpMax, integer),
            Self::UMin => (Raw::LLVMAtomicRMWBinOpUMin, integer),
            Self::UMax => (Raw::LLVMAtomicRMWBinOpUMax, integer),
            Self::FAdd => (Raw::LLVMAtomicRMWBinOpFAdd, float),
            Self::FSub => (Raw::LLVMAtomicRMWBinOpFSub, float),
            Self::FMin => (Raw::LLVMAtomicRMWBinOpFMin, float),
            Self::FMax => (Raw::LLVMAtomicRMWBinOpFMax, float),
            Self::Nand => (Raw::LLVMAtomicRMWBinOpNand, integer),
            Self::FMinimum => (Raw::LLVMAtomicRMWBinOpFMinimum, float),
            Self::FMaximum => (Raw::LLVMAtomicRMWBinOpFMaximum, float),
            Self::IncrementWrap => (Raw::LLVMAtomicRMWBinOpUIncWrap, integer),
            Self::DecrementWrap => (Raw::LLVMAtomicRMWBinOpUDecWrap, integer),
            Self::SubIfFits => (Raw::LLVMAtomicRMWBinOpUSubCond, integer),
            Self::SubSaturating => (Raw::LLVMAtomicRMWBinOpUSubSat, integer),
        }
    }
}

impl Instruction<'_> {
    /// How the instruction is atomic, if it is.
    pub fn atomic(self) -> Option<Atomic> {
        // SAFETY: any instruction may be asked whether it is atomic, and each getter then fits its opcode.
        unsafe {
            if LLVMIsAtomic(self.raw()) == 0 {
                return None;
            }
            let is_swap = self.opcode() == Opcode::AtomicCmpXchg;
            let ordering =
                if is_swap { LLVMGetCmpXchgSuccessOrdering(self.raw()) } else { LLVMGetOrdering(self.raw()) };
            let raw = (self.opcode() == Opcode::AtomicRMW).then(|| LLVMGetAtomicRMWBinOp(self.raw()));
            let operation = raw.map(AtomicOperation::from_raw);
            Some(Atomic { ordering: ordering.into(), scope: ink_sync_scope(self).text(), operation })
        }
    }
}
