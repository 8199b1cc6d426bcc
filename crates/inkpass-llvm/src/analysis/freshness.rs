//! Keeps LLVM's cached analyses in step with the running pass's edits.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

use inkwell::llvm_sys::prelude::LLVMValueRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::held::{Held, Stale};
use super::late_machine::LateMachine;
use super::unverified::{self, Unverified};
use crate::changes::Changes;
use crate::ir::{Brand, Function, Global};

/// LLVM's function analysis manager.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(crate) struct Manager<'ir>(NonNull<c_void>, Brand<'ir>);

// Nothing in Rust points into one of LLVM's results between two calls, so they may be dropped at any time.
unsafe extern "C" {
    safe fn ink_invalidate<'ir>(manager: Manager<'ir>, function: Function<'ir>, control_flow_changed: bool);
    safe fn ink_forget_globals<'ir>(manager: Manager<'ir>, function: Function<'ir>);
    safe fn ink_forget_function<'ir>(manager: Manager<'ir>, function: Function<'ir>);
}

/// How many edits a pass has made.
#[derive(Clone, Copy, Default, PartialEq)]
struct Edits {
    all: u64,
    to_control_flow: u64,
}

/// Tells LLVM about a pass's edits just before it is asked anything. It lasts from pass to pass, as views do.
#[derive(Default)]
pub(crate) struct Freshness {
    /// Set while a Rust pass runs.
    manager: Cell<Option<NonNull<c_void>>>,
    /// The function of a function pass.
    only: Cell<Option<LLVMValueRef>>,
    edits: Cell<Edits>,
    changes: Cell<Changes>,
    told: RefCell<FxHashMap<LLVMValueRef, Edits>>,
    /// The verifier's verdicts since the last edit.
    is_valid: RefCell<FxHashMap<LLVMValueRef, bool>>,
    /// The first line of its report on those that it refused, once that has been asked for.
    faults: RefCell<FxHashMap<LLVMValueRef, String>>,
    has_found_module_invalid: Cell<bool>,
    has_forgotten_globals: Cell<bool>,
    pub(crate) unverified: Unverified,
    pub(crate) machine: LateMachine,
    pub(crate) held: Held,
}

impl Freshness {
    /// # Safety
    /// [`end_pass`](Self::end_pass) is called within `'ir`.
    pub(crate) unsafe fn begin_pass<'ir>(&self, manager: Manager<'ir>, only: Option<Function<'ir>>) {
        self.manager.set(Some(manager.0));
        self.only.set(only.map(|function| function.raw()));
    }

    pub(crate) fn end_pass(&self) {
        self.manager.set(None);
        self.edits.take();
        self.changes.take();
        self.told.take();
        self.is_valid.take();
        self.faults.take();
        self.has_forgotten_globals.take();
        self.held.end();
    }

    pub(super) fn note(&self, changes: Changes) {
        self.changes.set(self.changes.get() | changes);
        let Edits { all, to_control_flow } = self.edits.get();
        let to_control_flow = to_control_flow + u64::from(changes.contains(Changes::CONTROL_FLOW));
        self.edits.set(Edits { all: all + 1, to_control_flow });
        if changes.needs_verifying() && !self.is_valid.borrow().is_empty() {
            self.is_valid.take();
            self.faults.take();
        }
        if self.held.is_in_use() {
            self.held.note(changes);
        }
    }

    /// A number that changes with each edit of the running pass.
    pub(super) fn edit_count(&self) -> u64 {
        self.edits.get().all
    }

    /// Whether a loop manager holds results for `function`, which must then not be freed.
    fn is_held(&self, function: Function<'_>) -> bool {
        self.held.is_in_use() && self.only.get() == Some(function.raw())
    }

    /// Drops what LLVM knows about who touches which global, if edits may have made it wrong.
    pub(crate) fn forget_globals(&self, function: Function<'_>) {
        if !self.changes.get().needs_verifying() || self.has_forgotten_globals.replace(true) {
            return;
        }
        if self.held.is_in_use() {
            self.held.forget_globals();
        } else if let Some(manager) = self.manager() {
            ink_forget_globals(manager, function);
        }
    }

    fn manager<'ir>(&self) -> Option<Manager<'ir>> {
        self.manager.get().map(|manager| Manager(manager, PhantomData))
    }

    /// Drops all that LLVM knows about `function`, even what it takes to last for ever, such as the target's costs.
    pub(crate) fn forget(&self, function: Function<'_>) {
        if self.is_held(function) {
            self.held.outdate(Stale::VALUES | Stale::ALL_OTHERS | Stale::TARGET);
        } else if let Some(manager) = self.manager() {
            ink_forget_function(manager, function);
        }
    }

    /// Drops what LLVM has concluded from the attributes, linkage or name of `global`.
    pub(crate) fn forget_properties(&self, global: Global<'_>) {
        if let Some(function) = global.as_function() {
            self.forget(function);
        }
        // After a module pass, and to each of its questions, every function counts as edited anyway.
        let (Some(manager), Some(_)) = (self.manager(), self.only.get()) else { return };
        let (mut pending, mut seen) = (vec![*global], FxHashSet::default());
        while let Some(value) = pending.pop() {
            for user in value.uses().map(|at| at.user) {
                match user.owner() {
                    Some(function) if self.is_held(function) => self.held.outdate(Stale::VALUES | Stale::ALL_OTHERS),
                    Some(function) if seen.insert(function.into()) => ink_invalidate(manager, function, true),
                    None if user.as_function().is_none() && seen.insert(user) => pending.push(user),
                    _ => {}
                }
            }
        }
    }

    fn may_have_edited(&self, function: Function<'_>) -> bool {
        self.edits.get().all > 0 && self.only.get().is_none_or(|only| only == function.raw())
    }

    /// The manager, if LLVM can analyse the control flow of `function`, which the editor keeps whole.
    pub(crate) fn manager_for<'ir>(&self, function: Function<'ir>) -> Option<Manager<'ir>> {
        let manager = self.manager()?;
        if function.is_declaration() || function.is_erased() {
            return None;
        }
        if self.is_held(function) {
            self.held.renew();
        } else if self.may_have_edited(function) {
            let edits = self.edits.get();
            let told = self.told.borrow_mut().insert(function.raw(), edits).unwrap_or_default();
            if told != edits {
                ink_invalidate(manager, function, told.to_control_flow != edits.to_control_flow);
            }
        }
        Some(manager)
    }

    /// The manager, if LLVM can analyse the values of `function`: it would follow a cycle of them for ever.
    pub(crate) fn manager_for_valid<'ir>(&self, function: Function<'ir>) -> Option<Manager<'ir>> {
        let manager = self.manager_for(function)?;
        if !self.is_valid(function) {
            return None;
        }
        self.forget_globals(function);
        if self.is_held(function) {
            // SAFETY: the function is valid.
            unsafe { self.held.renew_all() };
        }
        Some(manager)
    }

    /// Why the verifier has refused `function`, in one line.
    pub(crate) fn fault(&self, function: Function<'_>) -> String {
        self.faults.borrow_mut().entry(function.raw()).or_insert_with(|| unverified::fault(function)).clone()
    }

    /// Whether the verifier accepts `function`, which has a body.
    pub(crate) fn is_valid(&self, function: Function<'_>) -> bool {
        let is_unedited = self.edits.get().all == 0;
        if self.unverified.has_module() && is_unedited && !self.has_found_module_invalid.get() {
            let Some(module) = function.parent() else { return false };
            self.has_found_module_invalid.set(!self.unverified.verify(module));
        }
        let mut changes = self.unverified.changes_in(function);
        if self.may_have_edited(function) {
            changes |= self.changes.get();
        }
        if !changes.needs_verifying() {
            return true;
        }
        let verify = || unverified::is_valid(function, changes);
        let is_valid = *self.is_valid.borrow_mut().entry(function.raw()).or_insert_with(verify);
        // Or a loop pass that only reads would verify it again for each loop.
        if is_valid && is_unedited {
            self.unverified.remove_function(function);
        }
        is_valid
    }
}
