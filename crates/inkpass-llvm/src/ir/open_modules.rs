//! The modules that this thread has handles into.
//!
//! The modules of one context share constants, inline assembly and some debug information. A handle does not say
//! which module it came from, so this is what keeps a way through those from ending in another module.

use std::cell::RefCell;

use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

use super::handles::{Module, Value};

thread_local!(static OPEN: RefCell<Vec<(LLVMContextRef, LLVMModuleRef)>> = const { RefCell::new(Vec::new()) });

struct Close;

impl Drop for Close {
    fn drop(&mut self) {
        // The list is gone if the thread is ending.
        let _ = OPEN.try_with(|open| open.borrow_mut().pop());
    }
}

impl Module<'_> {
    /// Calls `run`, inside which handles into the module may be given out.
    pub(crate) fn while_open<T>(self, run: impl FnOnce() -> T) -> T {
        let _ = OPEN.try_with(|open| open.borrow_mut().push((self.context(), self.raw())));
        let _close = Close;
        run()
    }
}

impl<'ir> Value<'ir> {
    /// The module that this handle came from, unless several of its context are open.
    pub(super) fn open_module(self) -> Option<Module<'ir>> {
        let context = self.ty().context();
        let only_one = |open: &RefCell<Vec<_>>| {
            let open = open.borrow();
            let mut modules = open.iter().filter(|&&(owner, _)| owner == context).map(|&(_, module)| module);
            let first: LLVMModuleRef = modules.next()?;
            modules.all(|other| other == first).then_some(first)
        };
        // SAFETY: the handle's own module is open for `'ir`, and there is no other.
        unsafe { Module::maybe(OPEN.try_with(only_one).ok()??) }
    }
}
