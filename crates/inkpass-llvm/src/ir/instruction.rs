use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::{LLVMMetadataRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMGEPFlagNUW, LLVMTailCallKind};
use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

use super::attribute::Attributed;
use super::handles::{Block, Call, Function, Global, Instruction, Node, Type, Value};
use super::metadata::Location;
use super::snapshot::{Snapshot, snapshot};
use super::value::Use;

unsafe extern "C" {
    safe fn ink_has_side_effects(instruction: Instruction<'_>) -> bool;
}

bitflags::bitflags! {
    /// The promises that an instruction may carry.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// `reassoc`.
        const REASSOC = 1;
        /// `nnan`.
        const NO_NANS = 1 << 1;
        /// `ninf`.
        const NO_INFINITIES = 1 << 2;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 3;
        /// `arcp`.
        const ALLOW_RECIPROCAL = 1 << 4;
        /// `contract`.
        const CONTRACT = 1 << 5;
        /// `afn`.
        const APPROXIMATE_FUNCTIONS = 1 << 6;
        /// `fast`: all of the above.
        const FAST = 0x7f;
        /// `nuw`.
        const NUW = 1 << 8;
        /// `nsw`.
        const NSW = 1 << 9;
        /// `exact`.
        const EXACT = 1 << 10;
        /// `disjoint`.
        const DISJOINT = 1 << 11;
        /// `nneg`.
        const NON_NEGATIVE = 1 << 12;
        /// `inbounds`.
        const IN_BOUNDS = 1 << 13;
        /// `samesign`.
        const SAME_SIGN = 1 << 14;
    }
}

// The fast-math flags go to and from LLVM as they are.
const _: () = {
    use inkwell::llvm_sys::*;
    assert!(Flags::REASSOC.bits() == LLVMFastMathAllowReassoc);
    assert!(Flags::NO_NANS.bits() == LLVMFastMathNoNaNs);
    assert!(Flags::NO_INFINITIES.bits() == LLVMFastMathNoInfs);
    assert!(Flags::NO_SIGNED_ZEROS.bits() == LLVMFastMathNoSignedZeros);
    assert!(Flags::ALLOW_RECIPROCAL.bits() == LLVMFastMathAllowReciprocal);
    assert!(Flags::CONTRACT.bits() == LLVMFastMathAllowContract);
    assert!(Flags::APPROXIMATE_FUNCTIONS.bits() == LLVMFastMathApproxFunc);
    assert!(Flags::FAST.bits() == LLVMFastMathAll);
};

type FlagGetter = unsafe extern "C" fn(LLVMValueRef) -> i32;
type FlagSetter = unsafe extern "C" fn(LLVMValueRef, i32);

unsafe extern "C" fn gep_nuw(gep: LLVMValueRef) -> i32 {
    // SAFETY: the caller passes a `getelementptr`.
    (unsafe { LLVMGEPGetNoWrapFlags(gep) } & LLVMGEPFlagNUW != 0).into()
}

unsafe extern "C" fn set_gep_nuw(gep: LLVMValueRef, on: i32) {
    let flag = if on != 0 { LLVMGEPFlagNUW } else { 0 };
    // SAFETY: the caller passes a `getelementptr`.
    unsafe { LLVMGEPSetNoWrapFlags(gep, LLVMGEPGetNoWrapFlags(gep) & !LLVMGEPFlagNUW | flag) }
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

    pub(crate) fn is_pad(self) -> bool {
        matches!(self.opcode(), Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch)
    }

    /// Whether it may write memory, throw or never return.
    pub fn has_side_effects(self) -> bool {
        ink_has_side_effects(self)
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

    /// The flags other than fast-math that this opcode has, with their accessors.
    pub(crate) fn flag_accessors(self) -> &'static [(Flags, FlagGetter, FlagSetter)] {
        use Opcode::*;
        match self.opcode() {
            Add | Sub | Mul | Shl | Trunc => {
                &const { [(Flags::NUW, LLVMGetNUW as _, LLVMSetNUW as _), (Flags::NSW, LLVMGetNSW as _, LLVMSetNSW as _)] }
            }
            UDiv | SDiv | LShr | AShr => &[(Flags::EXACT, LLVMGetExact, LLVMSetExact)],
            Or => &[(Flags::DISJOINT, LLVMGetIsDisjoint, LLVMSetIsDisjoint)],
            ZExt | UIToFP => &[(Flags::NON_NEGATIVE, LLVMGetNNeg, LLVMSetNNeg)],
            GetElementPtr => {
                &[(Flags::IN_BOUNDS, LLVMIsInBounds, LLVMSetIsInBounds), (Flags::NUW, gep_nuw, set_gep_nuw)]
            }
            ICmp => &[(Flags::SAME_SIGN, LLVMGetICmpSameSign, LLVMSetICmpSameSign)],
            _ => &[],
        }
    }

    pub(crate) fn takes_fast_math(self) -> bool {
        // SAFETY: any value may be asked.
        unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 }
    }

    /// The flags that the instruction carries.
    pub fn flags(self) -> Flags {
        if self.takes_fast_math() {
            // SAFETY: the instruction has fast-math flags.
            return Flags::from_bits_truncate(unsafe { LLVMGetFastMathFlags(self.raw()) });
        }
        // SAFETY: the accessors fit the opcode.
        self.flag_accessors().iter().filter(|(_, get, _)| unsafe { get(self.raw()) } != 0).map(|it| it.0).collect()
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
