//! The operands that an operation takes, be it an instruction or a constant expression.

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::values::InstructionOpcode as Opcode;

use super::handles::{Type, Value};
use super::types::{TypeKind, require_type};
use crate::edit_error::{Result, refuse};

unsafe extern "C" {
    safe fn ink_cast_is_valid<'ir>(opcode: LLVMOpcode, from: Type<'ir>, to: Type<'ir>) -> bool;
    fn ink_gep_is_valid<'ir>(element: Type<'ir>, indices: *const Value<'ir>, count: usize) -> bool;
}

pub(crate) fn require_binary<'ir>(opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Result<()> {
    use Opcode::*;
    let ty = left.ty();
    match opcode {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
            ty.require(ty.scalar().kind() == TypeKind::Integer, "an integer type")?
        }
        FAdd | FSub | FMul | FDiv | FRem => {
            ty.require(ty.scalar().kind() == TypeKind::Float, "a floating-point type")?
        }
        _ => return refuse(format!("build {opcode:?}"), "it is no binary operation"),
    };
    require_type(right, ty)
}

pub(crate) fn require_cast<'ir>(opcode: Opcode, from: Type<'ir>, to: Type<'ir>) -> Result<()> {
    // LLVM takes any two types that have no size for alike.
    if !from.is_sized() || !to.is_sized() || !ink_cast_is_valid(opcode.into(), from, to) {
        return refuse(format!("cast `{from}` to `{to}`"), format!("{opcode:?} does not do that"));
    }
    Ok(())
}

pub(crate) fn require_gep<'ir>(source: Type<'ir>, pointer: Value<'ir>, indices: &[Value<'ir>]) -> Result<()> {
    source.require_sized()?;
    let mut result = pointer.ty().require(pointer.ty().scalar().kind() == TypeKind::Pointer, "a pointer")?;
    for index in indices {
        let ty = index.ty().require(index.ty().scalar().kind() == TypeKind::Integer, "an integer index")?;
        if ty.kind() == TypeKind::Vector {
            let widened = ty.with_scalar(result.scalar())?;
            ty.require(result.kind() != TypeKind::Vector || result == widened, "a vector as long as the others")?;
            result = widened;
        }
    }
    // SAFETY: the indices are passed with their count.
    if !unsafe { ink_gep_is_valid(source, indices.as_ptr(), indices.len()) } {
        return refuse(format!("index `{source}` by {indices:?}"), "the indices do not lead to an element");
    }
    Ok(())
}
