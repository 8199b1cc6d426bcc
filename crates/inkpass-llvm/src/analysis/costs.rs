//! LLVM's `TargetTransformInfo`.

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;

use super::freshness::Manager;
use super::subject::{Opaque, Subject, subject_analysis};
use crate::enums::{CostKind, RegisterKind};
use crate::ir::{Function, Instruction, Opcode, Type, TypeKind};

unsafe extern "C" {
    fn ink_target_costs<'ir>(manager: Manager<'ir>, function: Function<'ir>, late: LLVMTargetMachineRef) -> Opaque;
    fn ink_instruction_cost(target: Opaque, instruction: Instruction<'_>, kind: CostKind) -> i64;
    fn ink_binary_cost(target: Opaque, opcode: LLVMOpcode, ty: Type<'_>, kind: CostKind) -> i64;
    fn ink_register_bits(target: Opaque, kind: RegisterKind) -> u64;
    fn ink_register_count(target: Opaque, vector: bool) -> u32;
    safe fn ink_holds_scalable_vector(ty: Type<'_>) -> bool;
    fn ink_has_scalable_vectors(target: Opaque) -> bool;
    fn ink_is_legal_type(target: Opaque, ty: Type<'_>) -> bool;
    fn ink_is_legal_add_immediate(target: Opaque, immediate: i64) -> bool;
    fn ink_flat_address_space(target: Opaque) -> u32;
    fn ink_is_free_address_space_cast(target: Opaque, from: u32, to: u32) -> bool;
    fn ink_has_divergence(target: Opaque, function: Function<'_>) -> bool;
}

subject_analysis! {
    /// What code costs on the function's processor, and what that processor has.
    ///
    /// Every answer is None or false if this build has no back end for the module's triple, and while edits have left
    /// the function invalid.
    TargetCosts
}

/// The manager and its `TargetTransformInfo`, if that is a real back end's. Both last until the next edit.
pub(super) fn target_of<'ir>(subject: Subject<'ir>) -> Option<(Manager<'ir>, Opaque)> {
    let manager = subject.manager()?;
    let late = subject.llvm.machine.get(subject.function.parent()?.triple())?;
    // SAFETY: the manager is current, and a late machine outlives it.
    Some((manager, unsafe { ink_target_costs(manager, subject.function, late) }))
}

impl<'ir> TargetCosts<'ir> {
    fn target(&self) -> Option<Opaque> {
        Some(target_of(self.0)?.1)
    }

    /// The target, unless it would take a scalable vector among `types` for a fixed one.
    fn target_for(&self, types: impl IntoIterator<Item = Type<'ir>>) -> Option<Opaque> {
        let needs_scalable = types.into_iter().any(|ty| ink_holds_scalable_vector(ty));
        // SAFETY: the target is current.
        self.target().filter(|&target| !needs_scalable || unsafe { ink_has_scalable_vectors(target) })
    }

    /// Whether there is a back end to ask.
    pub fn is_known(&self) -> bool {
        self.target().is_some()
    }

    /// The cost of one of the function's instructions: 0 if it is free, 1 for a simple one. None if it has no cost
    /// that the target knows.
    pub fn of(&self, instruction: impl Into<Instruction<'ir>>, kind: CostKind) -> Option<u64> {
        let instruction = Some(instruction.into()).filter(|&it| self.0.holds(*it))?;
        let target = self.target_for(instruction.operands().chain([*instruction]).map(|it| it.ty()))?;
        // SAFETY: the target is current, and the instruction is in its valid function.
        unsafe { ink_instruction_cost(target, instruction, kind) }.try_into().ok()
    }

    /// The cost that an arithmetic or bitwise operation on two values of type `ty` would have.
    pub fn of_binary(&self, opcode: Opcode, ty: Type<'ir>, kind: CostKind) -> Option<u64> {
        use Opcode::*;
        let wanted =
            if matches!(opcode, FAdd | FSub | FMul | FDiv | FRem) { TypeKind::Float } else { TypeKind::Integer };
        let target = self.target_for([ty]).filter(|_| ty.scalar().kind() == wanted)?;
        // SAFETY: the target is current, and the type fits the opcode if that is a binary operation's.
        unsafe { ink_binary_cost(target, opcode.into(), ty, kind) }.try_into().ok()
    }

    /// The width of the widest such register that is worth using; for a scalable one, at a `vscale` of 1.
    pub fn register_bits(&self, kind: RegisterKind) -> Option<u64> {
        // SAFETY: the target is current.
        Some(unsafe { ink_register_bits(self.target()?, kind) }).filter(|&bits| bits > 0)
    }

    /// How many such registers an optimization should count on.
    pub fn register_count(&self, kind: RegisterKind) -> Option<u32> {
        self.register_bits(kind)?;
        // SAFETY: the target is current.
        Some(unsafe { ink_register_count(self.target()?, kind != RegisterKind::Scalar) })
    }

    /// Whether a register holds a `ty` as it is, neither widened nor split.
    pub fn is_legal(&self, ty: Type<'ir>) -> bool {
        let is_simple = matches!(ty.scalar().kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer);
        // SAFETY: the target is current, and the type is one that back ends have a name for.
        is_simple && self.target_for([ty]).is_some_and(|target| unsafe { ink_is_legal_type(target, ty) })
    }

    /// Whether one instruction can add this constant.
    pub fn is_legal_add_immediate(&self, immediate: i64) -> bool {
        // SAFETY: the target is current.
        self.target().is_some_and(|target| unsafe { ink_is_legal_add_immediate(target, immediate) })
    }

    /// The address space that reaches the others, more slowly, if the target has one.
    pub fn flat_address_space(&self) -> Option<u32> {
        // SAFETY: the target is current.
        Some(unsafe { ink_flat_address_space(self.target()?) }).filter(|&space| space != u32::MAX)
    }

    /// Whether an `addrspacecast` between these leaves the pointer's bits as they are.
    pub fn is_free_address_space_cast(&self, from: u32, to: u32) -> bool {
        // SAFETY: the target is current.
        self.target().is_some_and(|target| from == to || unsafe { ink_is_free_address_space_cast(target, from, to) })
    }

    /// Whether threads run the function in lockstep and may part at a branch, as on a GPU.
    pub fn has_divergence(&self) -> Option<bool> {
        // SAFETY: the target is current, and this function's.
        Some(unsafe { ink_has_divergence(self.target()?, self.0.function) })
    }
}
