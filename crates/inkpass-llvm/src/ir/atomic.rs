//! What an atomic instruction says.

use inkwell::AtomicOrdering;
use inkwell::llvm_sys::LLVMAtomicRMWBinOp as Raw;
use inkwell::llvm_sys::core::*;
use inkwell::values::InstructionOpcode as Opcode;

use super::handles::Instruction;
use super::types::TypeKind;
use crate::ffi::Str;
use crate::versions::LATER_UPDATES;

unsafe extern "C" {
    safe fn ink_is_atomic(instruction: Instruction<'_>) -> bool;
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

const UPDATES: &[(Raw, AtomicOperation)] = &[
    (Raw::LLVMAtomicRMWBinOpXchg, AtomicOperation::Exchange),
    (Raw::LLVMAtomicRMWBinOpAdd, AtomicOperation::Add),
    (Raw::LLVMAtomicRMWBinOpSub, AtomicOperation::Sub),
    (Raw::LLVMAtomicRMWBinOpAnd, AtomicOperation::And),
    (Raw::LLVMAtomicRMWBinOpOr, AtomicOperation::Or),
    (Raw::LLVMAtomicRMWBinOpXor, AtomicOperation::Xor),
    (Raw::LLVMAtomicRMWBinOpMin, AtomicOperation::SMin),
    (Raw::LLVMAtomicRMWBinOpMax, AtomicOperation::SMax),
    (Raw::LLVMAtomicRMWBinOpUMin, AtomicOperation::UMin),
    (Raw::LLVMAtomicRMWBinOpUMax, AtomicOperation::UMax),
    (Raw::LLVMAtomicRMWBinOpFAdd, AtomicOperation::FAdd),
    (Raw::LLVMAtomicRMWBinOpFSub, AtomicOperation::FSub),
    (Raw::LLVMAtomicRMWBinOpFMin, AtomicOperation::FMin),
    (Raw::LLVMAtomicRMWBinOpFMax, AtomicOperation::FMax),
    (Raw::LLVMAtomicRMWBinOpNand, AtomicOperation::Nand),
    (Raw::LLVMAtomicRMWBinOpUIncWrap, AtomicOperation::IncrementWrap),
    (Raw::LLVMAtomicRMWBinOpUDecWrap, AtomicOperation::DecrementWrap),
];

impl AtomicOperation {
    pub(super) fn from_raw(raw: Raw) -> Self {
        UPDATES.iter().chain(LATER_UPDATES).find(|pair| pair.0 == raw).map_or(Self::Exchange, |pair| pair.1)
    }

    /// LLVM's operation, if this version has it.
    pub(crate) fn raw(self) -> Option<Raw> {
        UPDATES.iter().chain(LATER_UPDATES).find(|pair| pair.1 == self).map(|pair| pair.0)
    }

    /// The only kind of type that it takes, if there is one.
    pub(crate) fn operand_kind(self) -> Option<TypeKind> {
        match self {
            Self::Exchange => None,
            Self::FAdd | Self::FSub | Self::FMin | Self::FMax | Self::FMinimum | Self::FMaximum => {
                Some(TypeKind::Float)
            }
            _ => Some(TypeKind::Integer),
        }
    }
}

impl Instruction<'_> {
    /// How the instruction is atomic, if it is.
    pub fn atomic(self) -> Option<Atomic> {
        if !ink_is_atomic(self) {
            return None;
        }
        // SAFETY: the instruction is atomic, and each getter fits its opcode.
        unsafe {
            let is_swap = self.opcode() == Opcode::AtomicCmpXchg;
            let ordering =
                if is_swap { LLVMGetCmpXchgSuccessOrdering(self.raw()) } else { LLVMGetOrdering(self.raw()) };
            let raw = (self.opcode() == Opcode::AtomicRMW).then(|| LLVMGetAtomicRMWBinOp(self.raw()));
            let operation = raw.map(AtomicOperation::from_raw);
            Some(Atomic { ordering: ordering.into(), scope: ink_sync_scope(self).text(), operation })
        }
    }
}
