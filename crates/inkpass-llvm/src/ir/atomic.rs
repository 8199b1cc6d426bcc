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
    /// What an `atomicrmw` does, if that is one of these.
    pub operation: Option<AtomicOperation>,
}

/// What an `atomicrmw` does to the value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl AtomicOperation {
    const ALL: [Self; 14] = {
        use AtomicOperation::*;
        [Exchange, Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax, FAdd, FSub, FMin, FMax]
    };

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
            let operation = AtomicOperation::ALL.into_iter().find(|it| Some(it.raw().0) == raw);
            Some(Atomic { ordering: ordering.into(), scope: ink_sync_scope(self).text(), operation })
        }
    }
}
