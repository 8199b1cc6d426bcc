//! The one enum to match an operand on.

use inkwell::llvm_sys::LLVMValueKind;
use inkwell::llvm_sys::core::*;

use super::expression::Expression;
use super::handles::{Block, Function, Global, Instruction, Value, subclass};
use super::metadata::Metadata;
use super::numbers::{FloatConstant, IntConstant};
use super::snapshot::{Snapshot, snapshot};
use super::views::InlineAsm;
use crate::enums::RareValue;
use crate::ffi;

unsafe extern "C" {
    safe fn ink_rare_value(value: Value<'_>) -> RareValue;
    safe fn ink_parameter_index(parameter: Parameter<'_>) -> u32;
}

subclass! {
    /// A function's parameter.
    Parameter: Value
}

subclass! {
    /// A constant structure, array or vector whose elements are spelled out.
    Aggregate: Value
}

subclass! {
    /// `ptrauth (…)`. Its operands are the pointer, the key, and then the discriminators.
    SignedPointer: Value
}

/// What a value is. All but the first five are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind<'ir> {
    /// An instruction.
    Instruction(Instruction<'ir>),
    /// A parameter.
    Parameter(Parameter<'ir>),
    /// A block.
    Block(Block<'ir>),
    /// Inline assembly.
    InlineAsm(InlineAsm<'ir>),
    /// Metadata, as the argument of an intrinsic.
    Metadata(Metadata<'ir, 'ir>),
    /// A function, variable, alias or `ifunc`.
    Global(Global<'ir>),
    /// An integer.
    Integer(IntConstant<'ir>),
    /// A floating-point number.
    Float(FloatConstant<'ir>),
    /// `null`.
    Null,
    /// `zeroinitializer`, or a token's `none`.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// A vector, fixed or scalable, that has this constant in every lane, and is none of the three above.
    Splat(Value<'ir>),
    /// Any other structure, array or vector.
    Aggregate(Aggregate<'ir>),
    /// An operation on constants that only the linker can work out.
    Expression(Expression<'ir>),
    /// `blockaddress`.
    BlockAddress(Block<'ir>),
    /// `dso_local_equivalent` of this function.
    LocalEquivalent(Value<'ir>),
    /// `no_cfi` of this function.
    NoCfi(Value<'ir>),
    /// `ptrauth`.
    SignedPointer(SignedPointer<'ir>),
}

impl<'ir> Value<'ir> {
    /// The value as a typed view. An [`Instruction`] and a [`Global`] have a closer `kind` of their own.
    pub fn kind(self) -> ValueKind<'ir> {
        use LLVMValueKind::*;
        // The C API takes these two for instructions.
        match (ink_rare_value(self), self.operand(0)) {
            (RareValue::LocalEquivalent, Some(function)) => return ValueKind::LocalEquivalent(function),
            (RareValue::NoCfi, Some(function)) => return ValueKind::NoCfi(function),
            _ => {}
        }
        // SAFETY: any value may be asked, and each getter is then used on its own kind.
        unsafe {
            match LLVMGetValueKind(self.raw()) {
                LLVMInstructionValueKind => ValueKind::Instruction(Instruction(self)),
                LLVMArgumentValueKind => ValueKind::Parameter(Parameter(self)),
                LLVMBasicBlockValueKind => ValueKind::Block(Block(self)),
                LLVMInlineAsmValueKind => ValueKind::InlineAsm(InlineAsm(self)),
                LLVMMetadataAsValueValueKind => ValueKind::Metadata(Metadata::read(LLVMValueAsMetadata(self.raw()))),
                LLVMFunctionValueKind
                | LLVMGlobalVariableValueKind
                | LLVMGlobalAliasValueKind
                | LLVMGlobalIFuncValueKind => ValueKind::Global(Global(self)),
                LLVMConstantPointerNullValueKind => ValueKind::Null,
                LLVMConstantAggregateZeroValueKind
                | LLVMConstantTokenNoneValueKind
                | LLVMConstantTargetNoneValueKind => ValueKind::Zero,
                LLVMUndefValueValueKind => ValueKind::Undef,
                LLVMPoisonValueKind => ValueKind::Poison,
                LLVMBlockAddressValueKind => {
                    ValueKind::BlockAddress(Block::new(LLVMGetBlockAddressBasicBlock(self.raw())))
                }
                LLVMConstantPtrAuthValueKind => ValueKind::SignedPointer(SignedPointer(self)),
                other => match self.splat().filter(|&lane| lane != self) {
                    Some(lane) => ValueKind::Splat(lane),
                    None if other == LLVMConstantIntValueKind => ValueKind::Integer(IntConstant(self)),
                    None if other == LLVMConstantFPValueKind => ValueKind::Float(FloatConstant(self)),
                    None if other == LLVMConstantExprValueKind => ValueKind::Expression(Expression(self)),
                    None => ValueKind::Aggregate(Aggregate(self)),
                },
            }
        }
    }

    /// Whether the value is `poison` as a whole.
    pub fn is_poison(self) -> bool {
        // SAFETY: any value may be asked.
        unsafe { LLVMIsPoison(self.raw()) != 0 }
    }

    /// Whether the value is a constant whose bits are all zero: `0`, `+0.0`, `null` or `zeroinitializer`.
    pub fn is_zero(self) -> bool {
        // SAFETY: any value may be asked.
        unsafe { LLVMIsNull(self.raw()) != 0 }
    }
}

impl<'ir> Parameter<'ir> {
    /// The function that has it.
    pub fn function(self) -> Function<'ir> {
        // SAFETY: the value is a parameter, and each has a function.
        unsafe { Function::new(LLVMGetParamParent(self.raw())) }
    }

    /// Its place, counted from 0.
    pub fn index(self) -> usize {
        ink_parameter_index(self) as usize
    }
}

impl<'ir> Aggregate<'ir> {
    /// The fields or elements.
    pub fn elements(self) -> Snapshot<Value<'ir>> {
        snapshot((0..=u32::MAX).map_while(|index| self.constant_element(index)))
    }

    /// The contents of an array of `i8` numbers, any NUL included.
    pub fn bytes(self) -> Option<Vec<u8>> {
        let data = self.is_a(LLVMIsAConstantDataArray)?;
        let mut size = 0;
        // SAFETY: the value is a data array, which is read as text only if it is text, and copied at once.
        unsafe {
            (LLVMIsConstantString(data.raw()) != 0)
                .then(|| ffi::bytes(LLVMGetAsString(data.raw(), &mut size), size).to_vec())
        }
    }
}
