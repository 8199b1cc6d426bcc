//! What Rust passes have changed since the verifier last looked. LLVM's passes and analyses trust their input.

use std::cell::{Cell, RefCell};

use inkwell::llvm_sys::prelude::LLVMValueRef;
use rustc_hash::FxHashMap;

use crate::changes::Changes;
use crate::ir::{Function, Module};
use crate::modules;

unsafe extern "C" {
    safe fn ink_function_is_valid(function: Function<'_>, with_metadata: bool) -> bool;
}

/// Whether the verifier accepts `function`, which was valid before these `changes`.
pub(crate) fn is_valid(function: Function<'_>, changes: Changes) -> bool {
    ink_function_is_valid(function, changes.contains(Changes::METADATA))
}

/// The first line of the verifier's report on `function`.
pub(super) fn fault(function: Function<'_>) -> String {
    let broken = function.parent().and_then(|module| modules::verify(module, Some(function)).err());
    broken.and_then(|it| it.report.lines().next().map(str::to_owned)).unwrap_or_default()
}

/// How soon the whole module must be verified. To do so after each function would take quadratic time.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    #[default]
    Never,
    /// Once the running group has been over every function. Some faults, such as a use of `llvm.used`, show only
    /// in the whole module, and matter only to passes on all of it.
    AfterGroup,
    Now,
}

#[derive(Default)]
pub(crate) struct Unverified {
    module: Cell<Due>,
    /// These are live. Only LLVM's passes and module passes erase a function, and the map is empty for both.
    functions: RefCell<FxHashMap<LLVMValueRef, Changes>>,
}

impl Unverified {
    pub(crate) fn add_module(&self) {
        self.module.set(Due::Now);
    }

    pub(crate) fn add_function(&self, function: Function<'_>, changes: Changes) {
        *self.functions.borrow_mut().entry(function.raw()).or_default() |= changes;
        self.module.set(self.module.get().max(Due::AfterGroup));
    }

    /// Call this when `function` has been found valid.
    pub(crate) fn remove_function(&self, function: Function<'_>) {
        self.functions.borrow_mut().remove(&function.raw());
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.module.get() != Due::Now && self.functions.borrow().is_empty()
    }

    pub(super) fn has_module(&self) -> bool {
        self.module.get() == Due::Now
    }

    /// What may have been changed in `function`.
    pub(super) fn changes_in(&self, function: Function<'_>) -> Changes {
        if self.has_module() {
            return Changes::all();
        }
        self.functions.borrow().get(&function.raw()).copied().unwrap_or_default()
    }

    /// Call this after each pass or group on the whole module. To verify that is faster than function by function.
    pub(crate) fn widen_to_module(&self) {
        self.widen_functions();
        if self.module.get() == Due::AfterGroup {
            self.module.set(Due::Now);
        }
    }

    /// Lets the module stand for the functions that are still in doubt.
    #[inline]
    pub(crate) fn widen_functions(&self) {
        if !self.functions.borrow().is_empty() {
            self.functions.take();
            self.module.set(Due::Now);
        }
    }

    /// Whether what is due is valid. If not, it stays due.
    pub(crate) fn verify(&self, module: Module<'_>) -> bool {
        if self.has_module() {
            if modules::verify(module, None).is_err() {
                return false;
            }
            self.module.set(Due::Never);
        } else {
            for (&function, &changes) in self.functions.borrow().iter() {
                // SAFETY: the map holds live functions of this module.
                if !is_valid(unsafe { Function::new(function) }, changes) {
                    return false;
                }
            }
        }
        self.functions.take();
        true
    }
}
