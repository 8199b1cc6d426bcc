//! Building fences, and accesses that are atomic, volatile or not aligned as usual.

use inkwell::llvm_sys::core::*;

use super::builder::{Builder, UNNAMED, require_pointer};
use super::editor::Editor;
use super::memory::{ink_set_alignment, require_alignment};
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::AtomicOrdering::{self, Acquire, AcquireRelease, NotAtomic, Release, Unordered};
use crate::ir::{AccessMode, AtomicOperation, Instruction, Opcode, Type, TypeKind, Value, require_type};
use crate::versions::LLVM_MAJOR;

unsafe extern "C" {
    fn ink_set_sync_scope(atomic: Instruction<'_>, name: Str<'_>);
}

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
    fn atomic_size(&self, ty: Type<'ir>) -> Result<u64> {
        let is_plain = matches!(ty.scalar().kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer);
        let bits = self.module().bits_of(ty).filter(|&bits| is_plain && bits >= 8 && bits.is_power_of_two());
        ty.require(bits.is_some(), "a number or pointer of 1, 2, 4… bytes")?;
        Ok(bits.unwrap_or(8) / 8)
    }

    /// The mode of an atomic access that is aligned to its size.
    fn atomic_mode(&self, ty: Type<'ir>, ordering: AtomicOrdering, scope: &str) -> Result<AccessMode> {
        Ok(AccessMode { ordering, scope: scope.to_owned(), ..AccessMode::aligned(self.atomic_size(ty)?) })
    }

    fn require_mode(&self, what: &str, ty: Type<'ir>, mode: &AccessMode, forbidden: &[AtomicOrdering]) -> Result<()> {
        if mode.ordering != NotAtomic || forbidden.contains(&NotAtomic) {
            require_ordering(what, mode.ordering, forbidden)?;
            self.atomic_size(ty)?;
        }
        require_alignment(mode.alignment)
    }

    /// # Safety
    /// `access` is a load, store, `atomicrmw` or `cmpxchg` that was just built, and can have `mode`.
    unsafe fn apply(&self, mode: &AccessMode, access: Instruction<'ir>) {
        // SAFETY: the caller's promise.
        unsafe {
            ink_set_alignment(access, mode.alignment);
            LLVMSetVolatile(access.raw(), mode.is_volatile.into());
            if mode.ordering != NotAtomic {
                if access.opcode() != Opcode::AtomicCmpXchg {
                    LLVMSetOrdering(access.raw(), mode.ordering.into());
                }
                ink_set_sync_scope(access, Str::new(&mode.scope));
            }
        }
    }

    /// `fence` in the synchronization scope `scope`; `""` is the whole system.
    pub fn fence(&mut self, ordering: AtomicOrdering, scope: &str) -> Result<Instruction<'ir>> {
        if matches!(ordering, NotAtomic | Unordered | AtomicOrdering::Monotonic) {
            return refuse(format!("build a {ordering:?} fence"), "a fence must acquire or release");
        }
        // SAFETY: a fence can have this ordering, and is atomic.
        unsafe {
            let fence = Instruction(self.build(&[], |b| LLVMBuildFence(b, ordering.into(), 0, UNNAMED))?);
            ink_set_sync_scope(fence, Str::new(scope));
            Ok(fence)
        }
    }

    /// Any `load`, but an atomic one of a vector: load an integer of its size, and cast that.
    pub fn load_with(&mut self, ty: Type<'ir>, pointer: Value<'ir>, mode: &AccessMode) -> Result<Value<'ir>> {
        self.require_mode("an atomic load", ty, mode, &[Release, AcquireRelease])?;
        // LLVM's `vector-combine` never ends on one whose result is, or becomes, unused.
        if mode.ordering != NotAtomic && ty.scalar() != ty {
            return refuse(format!("load `{ty}` atomically"), "LLVM can hang on that; load an integer and cast it");
        }
        let load = self.load(ty, pointer)?;
        // SAFETY: the value is a new load.
        unsafe { self.apply(mode, Instruction(load)) };
        Ok(load)
    }

    /// Any `store`.
    pub fn store_with(
        &mut self,
        value: Value<'ir>,
        pointer: Value<'ir>,
        mode: &AccessMode,
    ) -> Result<Instruction<'ir>> {
        self.require_mode("an atomic store", value.ty(), mode, &[Acquire, AcquireRelease])?;
        let store = self.store(value, pointer)?;
        // SAFETY: the value is a new store.
        unsafe { self.apply(mode, store) };
        Ok(store)
    }

    /// `load atomic`, aligned to its size. The scope is as for a [`fence`](Self::fence).
    pub fn atomic_load(
        &mut self,
        ty: Type<'ir>,
        pointer: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Value<'ir>> {
        require_ordering("an atomic load", ordering, &[])?;
        self.load_with(ty, pointer, &self.atomic_mode(ty, ordering, scope)?)
    }

    /// `store atomic`, aligned to its size.
    pub fn atomic_store(
        &mut self,
        value: Value<'ir>,
        pointer: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Instruction<'ir>> {
        require_ordering("an atomic store", ordering, &[])?;
        self.store_with(value, pointer, &self.atomic_mode(value.ty(), ordering, scope)?)
    }

    /// `atomicrmw`, aligned to its size. It gives the value that was in memory before.
    pub fn atomic_update(
        &mut self,
        operation: AtomicOperation,
        pointer: Value<'ir>,
        value: Value<'ir>,
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Result<Value<'ir>> {
        self.atomic_update_with(operation, pointer, value, &self.atomic_mode(value.ty(), ordering, scope)?)
    }

    /// Any `atomicrmw`.
    pub fn atomic_update_with(
        &mut self,
        operation: AtomicOperation,
        pointer: Value<'ir>,
        value: Value<'ir>,
        mode: &AccessMode,
    ) -> Result<Value<'ir>> {
        let Some(raw) = operation.raw() else {
            return refuse(
                format!("build an `atomicrmw` that does {operation:?}"),
                format!("LLVM {LLVM_MAJOR} has none"),
            );
        };
        let (kind, ty) = (operation.operand_kind(), value.ty());
        self.require_mode("an `atomicrmw`", ty, mode, &[NotAtomic, Unordered])?;
        require_pointer(pointer)?;
        let fits = match kind {
            Some(TypeKind::Float) => ty.scalar().kind() == TypeKind::Float,
            _ => ty.kind() != TypeKind::Vector && kind.is_none_or(|kind| kind == ty.kind()),
        };
        ty.require(fits, "the operation's kind of number")?;
        // SAFETY: the operands fit the operation.
        unsafe {
            let make = |b| LLVMBuildAtomicRMW(b, raw, pointer.raw(), value.raw(), mode.ordering.into(), 0);
            let update = self.build(&[pointer, value], make)?;
            self.apply(mode, Instruction(update));
            Ok(update)
        }
    }

    /// A strong `cmpxchg` of integers or pointers, aligned to its size, with its orderings for success and for failure.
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
        let mode = self.atomic_mode(expected.ty(), success, scope)?;
        let pair = self.compare_exchange_with(pointer, expected, desired, &mode, failure, false)?;
        Ok((self.extract_value(pair, 0)?, self.extract_value(pair, 1)?))
    }

    /// Any `cmpxchg`, whose result is the pair. `mode` has the ordering for success.
    pub fn compare_exchange_with(
        &mut self,
        pointer: Value<'ir>,
        expected: Value<'ir>,
        desired: Value<'ir>,
        mode: &AccessMode,
        failure: AtomicOrdering,
        is_weak: bool,
    ) -> Result<Value<'ir>> {
        let ty = expected.ty();
        self.require_mode("a `cmpxchg`", ty, mode, &[NotAtomic, Unordered])?;
        require_ordering("a failing `cmpxchg`", failure, &[Unordered, Release, AcquireRelease])?;
        require_pointer(pointer)?;
        let fits = matches!(ty.kind(), TypeKind::Integer | TypeKind::Pointer);
        require_type(desired, ty.require(fits, "an integer or pointer type")?)?;
        // SAFETY: the operands and orderings were checked above.
        unsafe {
            let (success, failure) = (mode.ordering.into(), failure.into());
            let make = |b| LLVMBuildAtomicCmpXchg(b, pointer.raw(), expected.raw(), desired.raw(), success, failure, 0);
            let pair = self.build(&[pointer, expected, desired], make)?;
            self.apply(mode, Instruction(pair));
            LLVMSetWeak(pair.raw(), is_weak.into());
            Ok(pair)
        }
    }
}
