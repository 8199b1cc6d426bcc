use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMTailCallKind};
use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

use super::attribute::Attributed;
use super::handles::{Block, Call, Function, Global, Instruction, Node, Type, Value};
use super::metadata::Location;
use super::snapshot::{Snapshot, snapshot};
use super::value::Use;

unsafe extern "C" {
    safe fn ink_has_side_effects(instruction: Instruction<'_>) -> bool;
    safe fn ink_may_read(instruction: Instruction<'_>) -> bool;
    safe fn ink_may_write(instruction: Instruction<'_>) -> bool;
    safe fn ink_may_throw(instruction: Instruction<'_>) -> bool;
    safe fn ink_will_return(instruction: Instruction<'_>) -> bool;
    safe fn ink_is_commutative(instruction: Instruction<'_>) -> bool;
    fn ink_comes_before<'ir>(first: Instruction<'ir>, second: Instruction<'ir>) -> bool;
}

/// A call's tail marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// No marker.
    None,
    /// `tail`: the callee does not touch the caller's frame.
    Tail,
    /// `musttail`.
    Must,
    /// `notail`.
    Never,
}

impl<'ir> Instruction<'ir> {
    /// The operation.
    #[inline]
    pub fn opcode(self) -> Opcode {
        // SAFETY: the value is an instruction.
        unsafe { LLVMGetInstructionOpcode(self.raw()) }.into()
    }

    /// The block that holds the instruction.
    pub fn block(self) -> Block<'ir> {
        // SAFETY: even an erased instruction is in a block.
        unsafe { Block::new(LLVMGetInstructionParent(self.raw())) }
    }

    /// The function that holds the instruction.
    pub fn function(self) -> Function<'ir> {
        self.block().function()
    }

    /// The next instruction in the block.
    #[inline]
    pub fn next(self) -> Option<Self> {
        // SAFETY: the instruction is in a block.
        unsafe { Value::maybe(LLVMGetNextInstruction(self.raw())) }.map(Self)
    }

    /// The instruction before this one in the block.
    pub fn previous(self) -> Option<Self> {
        // SAFETY: the instruction is in a block.
        unsafe { Value::maybe(LLVMGetPreviousInstruction(self.raw())) }.map(Self)
    }

    /// Whether the instruction ends its block.
    pub fn is_terminator(self) -> bool {
        self.is_a(LLVMIsATerminatorInst).is_some()
    }

    /// Whether it is an exception pad, which comes first in its block, after the phis.
    pub fn is_pad(self) -> bool {
        matches!(self.opcode(), Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch)
    }

    /// Whether it may write memory, throw or never return.
    pub fn has_side_effects(self) -> bool {
        ink_has_side_effects(self)
    }

    /// Whether it may read memory.
    pub fn may_read_memory(self) -> bool {
        ink_may_read(self)
    }

    /// Whether it may write memory. A volatile or ordered load counts.
    pub fn may_write_memory(self) -> bool {
        ink_may_write(self)
    }

    /// Whether an exception may leave the function from here.
    pub fn may_throw(self) -> bool {
        !self.is_erased() && ink_may_throw(self)
    }

    /// Whether it is sure to end, if only by throwing.
    pub fn will_return(self) -> bool {
        ink_will_return(self)
    }

    /// Whether its first two operands can be swapped.
    pub fn is_commutative(self) -> bool {
        ink_is_commutative(self)
    }

    /// Whether `other` is later in the same block.
    pub fn comes_before(self, other: Self) -> bool {
        // SAFETY: both are in one block.
        self.block() == other.block() && unsafe { ink_comes_before(self, other) }
    }

    /// Whether it is a load or store that is neither volatile nor atomic.
    pub fn is_simple_access(self) -> bool {
        // SAFETY: the instruction is a load or a store.
        matches!(self.opcode(), Opcode::Load | Opcode::Store)
            && unsafe {
                LLVMGetVolatile(self.raw()) == 0
                    && LLVMGetOrdering(self.raw()) == LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            }
    }

    /// The predicate of an `icmp`.
    pub fn int_predicate(self) -> Option<IntPredicate> {
        // SAFETY: the instruction is an `icmp`.
        (self.opcode() == Opcode::ICmp).then(|| unsafe { LLVMGetICmpPredicate(self.raw()) }.into())
    }

    /// The predicate of an `fcmp`.
    pub fn float_predicate(self) -> Option<FloatPredicate> {
        // SAFETY: the instruction is an `fcmp`.
        (self.opcode() == Opcode::FCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.raw()) }.into())
    }

    /// The type that an `alloca` allocates or a `getelementptr` indexes.
    pub fn element_type(self) -> Option<Type<'ir>> {
        let getter = match self.opcode() {
            Opcode::Alloca => LLVMGetAllocatedType,
            Opcode::GetElementPtr => LLVMGetGEPSourceElementType,
            _ => return None,
        };
        // SAFETY: the getter fits the opcode.
        Some(unsafe { Type::new(getter(self.raw())) })
    }

    /// A phi's values, each with the block that it comes from. Empty for other instructions.
    pub fn incoming(self) -> Snapshot<(Value<'ir>, Block<'ir>)> {
        if self.opcode() != Opcode::Phi {
            return Snapshot::default();
        }
        // SAFETY: the instruction is a phi, with a block for each operand.
        let block = |index| unsafe { Block::new(LLVMGetIncomingBlock(self.raw(), index)) };
        snapshot(self.operands().zip((0..).map(block)))
    }

    pub(crate) fn raw_location(self) -> LLVMMetadataRef {
        // SAFETY: the value is an instruction.
        unsafe { LLVMInstructionGetDebugLoc(self.raw()) }
    }

    /// Where the instruction comes from in the source, if debug information says.
    pub fn location(self) -> Option<Location> {
        // SAFETY: an instruction's location is null or a `DILocation`, whose scope is a scope.
        unsafe {
            let at = Node::maybe(self.raw_location())?.raw();
            let scope = Node::maybe(LLVMDILocationGetScope(at))?;
            Some(Location::new(scope, LLVMDILocationGetLine(at), LLVMDILocationGetColumn(at)))
        }
    }
}

impl<'ir> Call<'ir> {
    /// The call whose callee operand `at` is.
    pub(crate) fn with_callee_at(at: Use<'ir>) -> Option<Self> {
        at.user.as_call().filter(|call| at.index + 1 == call.operand_count())
    }

    /// The pointer that is called.
    pub fn called_value(self) -> Value<'ir> {
        // SAFETY: the value is a call.
        unsafe { Value::new(LLVMGetCalledValue(self.raw())) }
    }

    /// The function that is called, directly or through aliases and casts.
    pub fn callee(self) -> Option<Function<'ir>> {
        let aliasee = |value: &Value<'ir>| value.as_global().and_then(Global::aliasee).map(Value::strip_casts);
        std::iter::successors(Some(self.called_value().strip_casts()), aliasee).last()?.as_function()
    }

    /// Whether the callee is known only at run time. Inline assembly is not.
    pub fn is_indirect(self) -> bool {
        self.callee().is_none() && self.called_value().is_a(LLVMIsAInlineAsm).is_none()
    }

    /// The function type that the call uses, which need not be the callee's.
    pub fn signature(self) -> Type<'ir> {
        // SAFETY: the value is a call.
        unsafe { Type::new(LLVMGetCalledFunctionType(self.raw())) }
    }

    /// The arguments.
    pub fn arguments(self) -> Snapshot<Value<'ir>> {
        // SAFETY: the value is a call.
        snapshot(self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize))
    }

    /// LLVM's number for the calling convention.
    pub fn calling_convention(self) -> u32 {
        // SAFETY: the value is a call.
        unsafe { LLVMGetInstructionCallConv(self.raw()) }
    }

    /// The call site's own attributes, without the callee's.
    pub fn attributes(self) -> Attributed<'ir> {
        Attributed(self.into())
    }

    /// The tail marker. An `invoke` has none.
    pub fn tail(self) -> Tail {
        // SAFETY: the instruction is a `call`.
        match self.is_a(LLVMIsACallInst).map(|call| unsafe { LLVMGetTailCallKind(call.raw()) }) {
            Some(LLVMTailCallKind::LLVMTailCallKindTail) => Tail::Tail,
            Some(LLVMTailCallKind::LLVMTailCallKindMustTail) => Tail::Must,
            Some(LLVMTailCallKind::LLVMTailCallKindNoTail) => Tail::Never,
            _ => Tail::None,
        }
    }
}
