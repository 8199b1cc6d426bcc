//! What Rust passes have changed since the verifier last looked. LLVM's passes and analyses trust their input.

use std::cell::{Cell, RefCell};

use inkwell::llvm_sys::prelude::LLVMValueRef;
use rustc_hash::FxHashSet;

use crate::ir::{Function, Module};
use crate::modules;

unsafe extern "C" {
    safe fn ink_function_is_valid(function: Function<'_>) -> bool;
}

/// Whether the verifier accepts `function`, leaving aside what it shares with others.
pub(crate) fn is_valid(function: Function<'_>) -> bool {
    ink_function_is_valid(function)
}

/// How soon the whole module must be verified. To do so after each function would take quadratic time.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Due {
    #[default]
    Never,
    /// Once the running group has been over every function. Until then no pass goes by what is in doubt.
    AfterGroup,
    Now,
}

#[derive(Default)]
pub(crate) struct Unverified {
    module: Cell<Due>,
    /// These are live. Only LLVM's passes and module passes erase a function, and the set is empty for both.
    functions: RefCell<FxHashSet<LLVMValueRef>>,
}

impl Unverified {
    pub(crate) fn add_module(&self, due: Due) {
        self.module.set(self.module.get().max(due));
    }

    pub(crate) fn add_function(&self, function: Function<'_>) {
        self.functions.borrow_mut().insert(function.raw());
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.module.get() != Due::Now && self.functions.borrow().is_empty()
    }

    pub(super) fn has_module(&self) -> bool {
        self.module.get() == Due::Now
    }

    pub(super) fn has_function(&self, function: Function<'_>) -> bool {
        self.functions.borrow().contains(&function.raw())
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
            // SAFETY: the set holds live functions of this module.
            let suspects = self.functions.borrow().iter().map(|&raw| unsafe { Function::new(raw) }).collect::<Vec<_>>();
            if !suspects.into_iter().all(is_valid) {
                return false;
            }
        }
        self.functions.take();
        true
    }
}
