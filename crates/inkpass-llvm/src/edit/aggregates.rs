//! Building the parts of vectors, structures and arrays.

use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::builder::{Builder, Folding};
use crate::edit_error::{Result, refuse};
use crate::ir::{Type, TypeKind, TypeView, Value, require_type};

unsafe extern "C" {
    fn ink_build_extract_element<'ir>(with: Folding, vector: Value<'ir>, index: Value<'ir>) -> LLVMValueRef;
    fn ink_build_insert_element<'ir>(
        with: Folding,
        vector: Value<'ir>,
        element: Value<'ir>,
        index: Value<'ir>,
    ) -> LLVMValueRef;
    fn ink_shuffle_is_valid<'ir>(left: Value<'ir>, right: Value<'ir>, mask: *const i32, count: usize) -> bool;
    fn ink_build_shuffle<'ir>(
        with: Folding,
        left: Value<'ir>,
        right: Value<'ir>,
        mask: *const i32,
        count: usize,
    ) -> LLVMValueRef;
    fn ink_build_extract_value(with: Folding, aggregate: Value<'_>, path: *const u32, count: usize) -> LLVMValueRef;
    fn ink_build_insert_value<'ir>(
        with: Folding,
        aggregate: Value<'ir>,
        part: Value<'ir>,
        path: *const u32,
        count: usize,
    ) -> LLVMValueRef;
}

/// The type of the elements of `vector`, if `index` can pick one.
fn lane_type<'ir>(vector: Value<'ir>, index: Value<'ir>) -> Result<Type<'ir>> {
    index.ty().require(index.ty().kind() == TypeKind::Integer, "an integer index")?;
    Ok(vector.ty().require(vector.ty().kind() == TypeKind::Vector, "a vector type")?.scalar())
}

/// The type of the part of `aggregate` that `path` leads to.
fn part_type<'ir>(aggregate: Value<'ir>, path: &[u32]) -> Result<Type<'ir>> {
    let mut ty = aggregate.ty();
    if path.is_empty() {
        return refuse(format!("take a part of a `{ty}`"), "no index was given");
    }
    for &index in path {
        let part = match ty.kind() {
            TypeKind::Struct => ty.members().get(index as usize).copied(),
            TypeKind::Array => ty.element().filter(|_| Some(index.into()) < ty.length()),
            _ => return ty.require(false, "a structure or array type"),
        };
        ty = part.map_or_else(|| refuse(format!("take part {index} of a `{ty}`"), "there is none"), Ok)?;
    }
    Ok(ty)
}

impl<'ir> Builder<'_, 'ir> {
    /// `extractelement`.
    pub fn extract_element(&mut self, vector: Value<'ir>, index: Value<'ir>) -> Result<Value<'ir>> {
        lane_type(vector, index)?;
        // SAFETY: an integer indexes a vector.
        unsafe { self.fold(&[vector, index], |b| ink_build_extract_element(b, vector, index)) }
    }

    /// `insertelement`.
    pub fn insert_element(&mut self, vector: Value<'ir>, element: Value<'ir>, index: Value<'ir>) -> Result<Value<'ir>> {
        require_type(element, lane_type(vector, index)?)?;
        // SAFETY: an integer indexes a vector of the element's type.
        unsafe { self.fold(&[vector, element, index], |b| ink_build_insert_element(b, vector, element, index)) }
    }

    /// `shufflevector`. The lanes of `left` are numbered first, then those of `right`; none stands for poison.
    pub fn shuffle(&mut self, left: Value<'ir>, right: Value<'ir>, mask: &[Option<u32>]) -> Result<Value<'ir>> {
        require_type(right, left.ty().require(left.ty().kind() == TypeKind::Vector, "a vector type")?)?;
        let lanes: Vec<i32> = mask.iter().map(|lane| lane.map_or(-1, |it| it.try_into().unwrap_or(i32::MAX))).collect();
        // SAFETY: the mask is passed with its length, and is not empty.
        if lanes.is_empty() || !unsafe { ink_shuffle_is_valid(left, right, lanes.as_ptr(), lanes.len()) } {
            return refuse(format!("shuffle two `{}` by {lanes:?}", left.ty()), "the mask does not fit them");
        }
        // SAFETY: LLVM has approved the operands.
        unsafe { self.fold(&[left, right], |b| ink_build_shuffle(b, left, right, lanes.as_ptr(), lanes.len())) }
    }

    /// A value of the type `vector` that has `element` in every lane. For any other type, `element` itself.
    pub fn splat(&mut self, vector: Type<'ir>, element: Value<'ir>) -> Result<Value<'ir>> {
        require_type(element, vector.scalar())?;
        let TypeView::Vector { length, .. } = vector.view() else { return Ok(element) };
        let first = self.insert_element(vector.poison(), element, self.module().int_type(64).int(0)?)?;
        self.shuffle(first, vector.poison(), &vec![Some(0); length as usize])
    }

    /// `extractvalue`, one level deep.
    pub fn extract_value(&mut self, aggregate: Value<'ir>, index: u32) -> Result<Value<'ir>> {
        self.extract_path(aggregate, &[index])
    }

    /// `extractvalue`, with the outermost index first.
    pub fn extract_path(&mut self, aggregate: Value<'ir>, path: &[u32]) -> Result<Value<'ir>> {
        part_type(aggregate, path)?;
        // SAFETY: the aggregate has this part.
        unsafe { self.fold(&[aggregate], |b| ink_build_extract_value(b, aggregate, path.as_ptr(), path.len())) }
    }

    /// `insertvalue`, one level deep.
    pub fn insert_value(&mut self, aggregate: Value<'ir>, part: Value<'ir>, index: u32) -> Result<Value<'ir>> {
        self.insert_path(aggregate, part, &[index])
    }

    /// `insertvalue`, with the outermost index first.
    pub fn insert_path(&mut self, aggregate: Value<'ir>, part: Value<'ir>, path: &[u32]) -> Result<Value<'ir>> {
        require_type(part, part_type(aggregate, path)?)?;
        // SAFETY: the aggregate has this part, with this type.
        unsafe {
            self.fold(&[aggregate, part], |b| ink_build_insert_value(b, aggregate, part, path.as_ptr(), path.len()))
        }
    }
}
