//! Building what computes a value from its operands alone. Each takes vectors as it takes scalars.

use inkwell::llvm_sys::core::LLVMBuildFreeze;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate};

use super::builder::{Builder, Folding, UNNAMED};
use crate::edit_error::Result;
use crate::ir::operations::{require_binary, require_cast};
use crate::ir::{Flags, FloatPredicate, IntPredicate, Opcode, Type, TypeKind, Value, require_type};

unsafe extern "C" {
    fn ink_build_binary<'ir>(with: Folding, opcode: LLVMOpcode, left: Value<'ir>, right: Value<'ir>) -> LLVMValueRef;
    fn ink_build_negate(with: Folding, value: Value<'_>) -> LLVMValueRef;
    fn ink_build_compare<'ir>(with: Folding, predicate: u32, left: Value<'ir>, right: Value<'ir>) -> LLVMValueRef;
    fn ink_build_select<'ir>(
        with: Folding,
        condition: Value<'ir>,
        then: Value<'ir>,
        otherwise: Value<'ir>,
    ) -> LLVMValueRef;
    fn ink_build_cast<'ir>(with: Folding, opcode: LLVMOpcode, value: Value<'ir>, to: Type<'ir>) -> LLVMValueRef;
}

macro_rules! short_forms {
    ($($name:ident: $opcode:ident,)*) => {
        impl<'ir> Builder<'_, 'ir> {$(
            #[doc = concat!("`", stringify!($name), "`, with no flags.")]
            pub fn $name(&mut self, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
                self.binary(Opcode::$opcode, left, right)
            }
        )*}
    };
}

short_forms! {
    add: Add, sub: Sub, mul: Mul, udiv: UDiv, sdiv: SDiv, urem: URem, srem: SRem,
    shl: Shl, lshr: LShr, ashr: AShr, and: And, or: Or, xor: Xor,
    fadd: FAdd, fsub: FSub, fmul: FMul, fdiv: FDiv, frem: FRem,
}

fn require_float(ty: Type<'_>) -> Result<Type<'_>> {
    ty.require(ty.scalar().kind() == TypeKind::Float, "a floating-point type")
}

impl<'ir> Builder<'_, 'ir> {
    /// An arithmetic or bitwise operation on two values of one type.
    pub fn binary(&mut self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
        self.binary_with(opcode, Flags::empty(), left, right)
    }

    /// [`binary`](Self::binary) with flags. Those that do not fit the opcode are ignored.
    pub fn binary_with(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        left: Value<'ir>,
        right: Value<'ir>,
    ) -> Result<Value<'ir>> {
        require_binary(opcode, left, right)?;
        // SAFETY: the operands fit the opcode.
        let result = unsafe { self.fold(&[left, right], |b| ink_build_binary(b, opcode.into(), left, right)) }?;
        if let Some(instruction) = result.as_instruction().filter(|_| !flags.is_empty()) {
            self.editor.set_flags(instruction, flags)?;
        }
        Ok(result)
    }

    /// `xor` with all ones.
    pub fn not(&mut self, value: Value<'ir>) -> Result<Value<'ir>> {
        self.xor(value, value.ty().int(-1)?)
    }

    /// `sub` from 0.
    pub fn neg(&mut self, value: Value<'ir>) -> Result<Value<'ir>> {
        self.sub(value.ty().int(0)?, value)
    }

    /// `fneg`.
    pub fn fneg(&mut self, value: Value<'ir>) -> Result<Value<'ir>> {
        require_float(value.ty())?;
        // SAFETY: the operand is floating-point.
        unsafe { self.fold(&[value], |b| ink_build_negate(b, value)) }
    }

    /// `icmp` on two integers or pointers of one type.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
        let (ty, predicate) = (left.ty(), Into::<LLVMIntPredicate>::into(predicate) as u32);
        ty.require(matches!(ty.scalar().kind(), TypeKind::Integer | TypeKind::Pointer), "an integer or pointer type")?;
        require_type(right, ty)?;
        // SAFETY: the operands can be compared.
        unsafe { self.fold(&[left, right], |b| ink_build_compare(b, predicate, left, right)) }
    }

    /// `fcmp` on two floating-point values of one type.
    pub fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: Value<'ir>,
        right: Value<'ir>,
    ) -> Result<Value<'ir>> {
        require_type(right, require_float(left.ty())?)?;
        let predicate = Into::<LLVMRealPredicate>::into(predicate) as u32;
        // SAFETY: the operands can be compared.
        unsafe { self.fold(&[left, right], |b| ink_build_compare(b, predicate, left, right)) }
    }

    /// `select` on an `i1`, or lane by lane on a vector of them.
    pub fn select(&mut self, condition: Value<'ir>, then: Value<'ir>, otherwise: Value<'ir>) -> Result<Value<'ir>> {
        let bit = self.module().int_type(1);
        let is_by_lane = condition.ty().kind() == TypeKind::Vector;
        require_type(condition, if is_by_lane { then.ty().with_scalar(bit)? } else { bit })?;
        require_type(otherwise, then.ty().require_sized()?)?;
        // SAFETY: the operands have the types that `select` needs.
        unsafe { self.fold(&[condition, then, otherwise], |b| ink_build_select(b, condition, then, otherwise)) }
    }

    /// A cast such as `zext` or `addrspacecast`. A value that has the type already is returned as it is.
    pub fn cast(&mut self, opcode: Opcode, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        if value.ty() == to && (self.folds || opcode != Opcode::BitCast) {
            return Ok(value);
        }
        require_cast(opcode, value.ty(), to)?;
        // SAFETY: LLVM has approved the cast.
        unsafe { self.fold(&[value], |b| ink_build_cast(b, opcode.into(), value, to)) }
    }

    /// `zext`, `trunc` or nothing, whichever gives an integer the type `to`.
    pub fn resize_unsigned(&mut self, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        self.resize(Opcode::ZExt, value, to)
    }

    /// `sext`, `trunc` or nothing, whichever gives an integer the type `to`.
    pub fn resize_signed(&mut self, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        self.resize(Opcode::SExt, value, to)
    }

    fn resize(&mut self, extension: Opcode, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        to.require(to.scalar().kind() == TypeKind::Integer, "an integer type")?;
        let is_narrower = to.scalar().int_bits() < value.ty().scalar().int_bits();
        self.cast(if is_narrower { Opcode::Trunc } else { extension }, value, to)
    }

    /// `freeze`.
    pub fn freeze(&mut self, value: Value<'ir>) -> Result<Value<'ir>> {
        value.ty().require_sized()?;
        // SAFETY: the operand is an ordinary value.
        unsafe { self.build(&[value], |b| LLVMBuildFreeze(b, value.raw(), UNNAMED)) }
    }
}
