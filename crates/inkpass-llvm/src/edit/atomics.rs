//! Building atomic accesses. Each is aligned to its size, and a scope is as for a fence.

use inkwell::llvm_sys::core::*;

use super::builder::{Builder, require_pointer};
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::AtomicOrdering::{self, Acquire, AcquireRelease, NotAtomic, Release, Unordered};
use crate::ir::{AtomicOperation, Instruction, Opcode, Type, TypeKind, Value, require_type};

fn require_ordering(what: &str, ordering: AtomicOrdering, forbidden: &[AtomicOrdering]) -> Result<()> {
    if ordering == NotAtomic || forbidden.contains(&ordering) {
        return refuse(format!("build {what} that is {ordering:?}"), "it cannot have that ordering");
    }
    Ok(())
}

impl<'ir> Editor<'ir> {
    /// Sets the ordering of a load, store or `atomicrmw` that is atomic already.
    pub fn set_ordering(&mut self, access: impl Into<Instruction<'ir>>, ordering: AtomicOrdering) -> Result<()> {
        let access = access.into();
        self.require_editable(access)?;
        let forbidden: &[_] = match access.opcode() {
            _ if access.atomic().is_none() => return refuse(format!("order `{access}`"), "it is not atomic"),
            Opcode::Load => &[Release, AcquireRelease],
            Opcode::Store => &[Acquire, AcquireRelease],
            Opcode::AtomicRMW => &[Unordered],
            _ => return refuse(format!("order `{access}`"), "it is no load, store or `atomicrmw`"),
        };
        require_ordering("an access", ordering, forbidden)?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction has an ordering, and can have this one.
        unsafe { LLVMSetOrdering(access.raw(), ordering.into()) };
        Ok(())
    }
}

impl<'ir> Builder<'_, 'ir> {
    /// The size of `ty` in bytes, if it can be accessed atomically.
    fn atomic_size(&self, ty: Type<'ir>) -> Result<u32> {
        let is_scalar = matches!(ty.kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer);
        let is_whole = ty.int_bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        let size = self.module().size_of(ty).filter(|size| is_scalar && is_whole && size.is_power_of_two());
        ty.require(size.is_some(), "a number or pointer of 1, 2, 4… bytes")?;
        Ok(size.unwrap_or(1) as u32)
    }

    fn scope_number(&self, scope: &str) -> u32 {
        // SAFETY: the scope is passed with its length.
        unsafe { LLVMGetSyncScopeID(self.module().context(), scope.as_ptr().cast(), scope.len()) }
    }

    /// # Safety
    /// `access` is a load, store, `atomicrmw` or `cmpxchg` that was just built.
    unsafe fn finish_atomic(&self, access: Value<'ir>, size: u32, scope: &str) {
        // SAFETY: the caller's promise.
        unsafe {
            LLVMSetAlignment(access.raw(), size);
            LLVMSetAtomicSyncScopeID(access.raw(), self.scope_number(scope));
        }
    }

    /// `load atomic`.
    pub fn atomic_load(
        &mut self,
        ty: Type<'ir>,
        pointer: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Value<'ir>> {
        require_ordering("an atomic load", ordering, &[Release, AcquireRelease])?;
        let size = self.atomic_size(ty)?;
        let load = self.load(ty, pointer)?;
        // SAFETY: the value is a new load.
        unsafe {
            LLVMSetOrdering(load.raw(), ordering.into());
            self.finish_atomic(load, size, scope);
        }
        Ok(load)
    }

    /// `store atomic`.
    pub fn atomic_store(
        &mut self,
        value: Value<'ir>,
        pointer: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Instruction<'ir>> {
        require_ordering("an atomic store", ordering, &[Acquire, AcquireRelease])?;
        let size = self.atomic_size(value.ty())?;
        let store = self.store(value, pointer)?;
        // SAFETY: the value is a new store.
        unsafe {
            LLVMSetOrdering(store.raw(), ordering.into());
            self.finish_atomic(*store, size, scope);
        }
        Ok(store)
    }

    /// `atomicrmw`, which gives the value that was in memory before.
    pub fn atomic_update(
        &mut self,
        operation: AtomicOperation,
        pointer: Value<'ir>,
        value: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Value<'ir>> {
        require_ordering("an `atomicrmw`", ordering, &[Unordered])?;
        require_pointer(pointer)?;
        let ((raw, kind), ty) = (operation.raw(), value.ty());
        let size =
            self.atomic_size(ty.require(kind.is_none_or(|kind| kind == ty.kind()), "the operation's kind of number")?)?;
        // SAFETY: the operands fit the operation.
        unsafe {
            let make = |b| LLVMBuildAtomicRMW(b, raw, pointer.raw(), value.raw(), ordering.into(), 0);
            let update = self.build(&[pointer, value], make)?;
            self.finish_atomic(update, size, scope);
            Ok(update)
        }
    }

    /// A strong `cmpxchg` of integers or pointers, with its orderings for success and for failure.
    ///
    /// It gives the value that was in memory, and an `i1` that says whether `desired` took its place.
    pub fn compare_exchange(
        &mut self,
        pointer: Value<'ir>,
        expected: Value<'ir>,
        desired: Value<'ir>,
        (success, failure): (AtomicOrdering, AtomicOrdering),
        scope: &str,
    ) -> Result<(Value<'ir>, Value<'ir>)> {
        require_ordering("a `cmpxchg`", success, &[Unordered])?;
        require_ordering("a failing `cmpxchg`", failure, &[Unordered, Release, AcquireRelease])?;
        require_pointer(pointer)?;
        let ty = expected.ty();
        require_type(desired, ty.require(ty.kind() != TypeKind::Float, "an integer or pointer type")?)?;
        let size = self.atomic_size(ty)?;
        // SAFETY: the operands and orderings were checked above.
        let pair = unsafe {
            let (success, failure) = (success.into(), failure.into());
            let make = |b| LLVMBuildAtomicCmpXchg(b, pointer.raw(), expected.raw(), desired.raw(), success, failure, 0);
            let pair = self.build(&[pointer, expected, desired], make)?;
            self.finish_atomic(pair, size, scope);
            pair
        };
        Ok((self.extract_value(pair, 0)?, self.extract_value(pair, 1)?))
    }
}
