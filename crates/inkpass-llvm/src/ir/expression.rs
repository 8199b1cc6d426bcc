//! Constant expressions: reading them, and making them where there is no builder, as for an initializer.

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::values::InstructionOpcode as Opcode;

use super::flags::Flags;
use super::handles::{Module, Type, Value, subclass};
use super::operations::{require_binary, require_cast, require_gep};
use crate::edit_error::{EditError, Result, refuse};

unsafe extern "C" {
    fn ink_constant_cast<'ir>(
        module: Module<'ir>,
        opcode: LLVMOpcode,
        value: Value<'ir>,
        to: Type<'ir>,
    ) -> Option<Value<'ir>>;
    fn ink_constant_binary<'ir>(
        module: Module<'ir>,
        opcode: LLVMOpcode,
        left: Value<'ir>,
        right: Value<'ir>,
    ) -> Option<Value<'ir>>;
    fn ink_constant_gep<'ir>(
        source: Type<'ir>,
        pointer: Value<'ir>,
        indices: *const Value<'ir>,
        count: usize,
        flags: u32,
    ) -> Value<'ir>;
}

subclass! {
    /// A constant expression. Its operands are those of an instruction with the same opcode.
    Expression: Value
}

impl<'ir> Expression<'ir> {
    /// The operation.
    pub fn opcode(self) -> Opcode {
        // SAFETY: the value is a constant expression.
        unsafe { LLVMGetConstOpcode(self.raw()) }.into()
    }

    /// The flags that it carries.
    pub fn flags(self) -> Flags {
        self.operation_flags()
    }

    /// The type that a `getelementptr` indexes.
    pub fn source_type(self) -> Option<Type<'ir>> {
        // SAFETY: the value is a `getelementptr`.
        (self.opcode() == Opcode::GetElementPtr).then(|| unsafe { Type::new(LLVMGetGEPSourceElementType(self.raw())) })
    }
}

fn require_constants(values: &[Value<'_>]) -> Result<()> {
    for &value in values {
        if !value.is_constant() {
            return Err(EditError::NotConstant { value: value.describe() });
        }
        // Folding would ask an erased global for its module.
        if value.is_erased() || value.holds_erased() {
            return Err(EditError::Erased { value: value.describe() });
        }
    }
    Ok(())
}

fn require_folded(folded: Option<Value<'_>>, opcode: Opcode) -> Result<Value<'_>> {
    folded.map_or_else(|| refuse(format!("make a constant {opcode:?}"), "it needs an instruction; use a builder"), Ok)
}

impl<'ir> Module<'ir> {
    /// A cast of a constant, folded as far as it goes.
    pub fn constant_cast(self, opcode: Opcode, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        require_constants(&[value])?;
        if value.ty() == to {
            return Ok(value);
        }
        require_cast(opcode, value.ty(), to)?;
        // SAFETY: LLVM has approved the cast of this constant.
        require_folded(unsafe { ink_constant_cast(self, opcode.into(), value, to) }, opcode)
    }

    /// An arithmetic or bitwise operation on two constants, folded as far as it goes.
    pub fn constant_binary(self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
        require_constants(&[left, right])?;
        require_binary(opcode, left, right)?;
        // SAFETY: the operands are constants that fit the opcode.
        require_folded(unsafe { ink_constant_binary(self, opcode.into(), left, right) }, opcode)
    }

    /// A `getelementptr` of constants.
    pub fn constant_gep(
        self,
        flags: Flags,
        source: Type<'ir>,
        pointer: Value<'ir>,
        indices: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        require_constants(&[indices, &[pointer]].concat())?;
        require_gep(source, pointer, indices)?;
        source.require(self.size_of(source).is_some(), "a type of fixed size")?;
        // SAFETY: the operands are constants, and LLVM has approved the indices.
        Ok(unsafe { ink_constant_gep(source, pointer, indices.as_ptr(), indices.len(), flags.bits()) })
    }
}
