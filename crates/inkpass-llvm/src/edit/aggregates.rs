//! Building the parts of vectors, structures and arrays.

use inkwell::llvm_sys::core::*;

use super::builder::{Builder, UNNAMED};
use crate::edit_error::{Result, refuse};
use crate::ir::{Type, TypeKind, Value, require_type};

/// The type of the elements of `vector`, if `index` can pick one.
fn lane_type<'ir>(vector: Value<'ir>, index: Value<'ir>) -> Result<Type<'ir>> {
    index.ty().require(index.ty().kind() == TypeKind::Integer, "an integer index")?;
    Ok(vector.ty().require(vector.ty().kind() == TypeKind::Vector, "a vector type")?.scalar())
}

/// The type of the field or element `index` of `aggregate`.
fn field_type<'ir>(aggregate: Value<'ir>, index: u32) -> Result<Type<'ir>> {
    let ty = aggregate.ty();
    let field = match ty.kind() {
        TypeKind::Struct => ty.members().get(index as usize).copied(),
        TypeKind::Array => ty.element().filter(|_| Some(index.into()) < ty.length()),
        _ => return ty.require(false, "a structure or array type"),
    };
    field.map_or_else(|| refuse(format!("take part {index} of a `{ty}`"), "there is none"), Ok)
}

impl<'ir> Builder<'_, 'ir> {
    /// `extractelement`.
    pub fn extract_element(&mut self, vector: Value<'ir>, index: Value<'ir>) -> Result<Value<'ir>> {
        lane_type(vector, index)?;
        // SAFETY: an integer indexes a vector.
        unsafe { self.build(&[vector, index], |b| LLVMBuildExtractElement(b, vector.raw(), index.raw(), UNNAMED)) }
    }

    /// `insertelement`.
    pub fn insert_element(&mut self, vector: Value<'ir>, element: Value<'ir>, index: Value<'ir>) -> Result<Value<'ir>> {
        require_type(element, lane_type(vector, index)?)?;
        // SAFETY: an integer indexes a vector of the element's type.
        unsafe {
            let make = |b| LLVMBuildInsertElement(b, vector.raw(), element.raw(), index.raw(), UNNAMED);
            self.build(&[vector, element, index], make)
        }
    }

    /// `extractvalue`, one level deep.
    pub fn extract_value(&mut self, aggregate: Value<'ir>, index: u32) -> Result<Value<'ir>> {
        field_type(aggregate, index)?;
        // SAFETY: the aggregate has this part.
        unsafe { self.build(&[aggregate], |b| LLVMBuildExtractValue(b, aggregate.raw(), index, UNNAMED)) }
    }

    /// `insertvalue`, one level deep.
    pub fn insert_value(&mut self, aggregate: Value<'ir>, part: Value<'ir>, index: u32) -> Result<Value<'ir>> {
        require_type(part, field_type(aggregate, index)?)?;
        // SAFETY: the aggregate has this part, with this type.
        unsafe {
            self.build(&[aggregate, part], |b| LLVMBuildInsertValue(b, aggregate.raw(), part.raw(), index, UNNAMED))
        }
    }
}
