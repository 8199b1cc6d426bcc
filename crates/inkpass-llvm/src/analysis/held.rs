//! The results that LLVM's loop manager holds references to. They are renewed where they lie, and only when needed.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;

use crate::changes::Changes;

/// The shim's record of one run of a pass on one loop.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(crate) struct LoopRun(NonNull<c_void>);

unsafe extern "C" {
    fn ink_held_drop_others(run: LoopRun, control_flow_changed: bool);
    fn ink_held_renew_assumptions(run: LoopRun);
    fn ink_held_renew_evolution(run: LoopRun);
    fn ink_held_renew_control_flow(run: LoopRun);
    fn ink_held_renew_target(run: LoopRun);
    fn ink_held_renew_memory(run: LoopRun);
    fn ink_held_forget_globals(run: LoopRun);
    fn ink_loop_run_memory(run: LoopRun) -> Option<NonNull<c_void>>;
}

bitflags::bitflags! {
    /// What is out of date.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Stale: u8 {
        /// The results that the manager does not hold.
        const OTHERS = 1;
        /// Those of them that depend on control flow alone.
        const OTHERS_OF_CONTROL_FLOW = 2;
        const EVOLUTION = 4;
        const ASSUMPTIONS = 8;
        /// The dominators and the loops.
        const CONTROL_FLOW = 16;
        const MEMORY = 32;
        /// The costs and the library, which follow the function's attributes.
        const TARGET = 64;

        const ALL_OTHERS = Self::OTHERS.bits() | Self::OTHERS_OF_CONTROL_FLOW.bits();
        const VALUES = Self::OTHERS.bits() | Self::EVOLUTION.bits() | Self::ASSUMPTIONS.bits() | Self::MEMORY.bits();
    }
}

#[derive(Default)]
pub(crate) struct Held {
    /// Set while a loop pass runs, and live for that long.
    run: Cell<Option<LoopRun>>,
    stale: Cell<Stale>,
}

impl Held {
    /// # Safety
    /// [`end`](Self::end) is called while `run` is live.
    pub(crate) unsafe fn begin(&self, run: LoopRun) {
        self.run.set(Some(run));
    }

    pub(super) fn end(&self) {
        self.run.take();
        self.stale.take();
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.run.get().is_some()
    }

    pub(crate) fn outdate(&self, stale: Stale) {
        self.stale.set(self.stale.get() | stale);
    }

    pub(super) fn note(&self, changes: Changes) {
        self.outdate(if changes.contains(Changes::CONTROL_FLOW) {
            Stale::VALUES | Stale::ALL_OTHERS | Stale::CONTROL_FLOW
        } else if changes.needs_verifying() {
            Stale::VALUES
        } else {
            Stale::OTHERS | Stale::EVOLUTION
        });
    }

    /// Whether any of `what` was out of date. It no longer counts as such.
    fn take(&self, what: Stale) -> bool {
        self.stale.replace(self.stale.get() - what).intersects(what)
    }

    /// The manager's MemorySSA, if it has one.
    pub(crate) fn memory(&self) -> Option<NonNull<c_void>> {
        // SAFETY: the run is live.
        unsafe { ink_loop_run_memory(self.run.get()?) }
    }

    /// Whether [`renew`](Self::renew) leaves something out of date.
    pub(crate) fn waits_for_verifier(&self) -> bool {
        let stale = self.stale.get();
        stale.contains(Stale::TARGET) || stale.contains(Stale::MEMORY) && self.memory().is_some()
    }

    /// Renews what does not need valid IR.
    pub(crate) fn renew(&self) {
        let Some(run) = self.run.get() else { return };
        // SAFETY: the run is live, and the editor keeps control flow whole. What points into a result goes before it.
        unsafe {
            let control_flow_changed = self.take(Stale::OTHERS_OF_CONTROL_FLOW);
            if self.take(Stale::OTHERS) {
                ink_held_drop_others(run, control_flow_changed);
            }
            if self.take(Stale::EVOLUTION) {
                ink_held_renew_evolution(run);
            }
            if self.take(Stale::ASSUMPTIONS) {
                ink_held_renew_assumptions(run);
            }
            if self.take(Stale::CONTROL_FLOW) {
                ink_held_renew_control_flow(run);
            }
        }
    }

    /// Renews everything.
    ///
    /// # Safety
    /// The function is valid.
    pub(crate) unsafe fn renew_all(&self) {
        let Some(run) = self.run.get() else { return };
        self.renew();
        // SAFETY: the run is live, and the caller's promise.
        unsafe {
            if self.take(Stale::TARGET) {
                ink_held_renew_target(run);
            }
            if self.take(Stale::MEMORY) {
                ink_held_renew_memory(run);
            }
        }
    }

    pub(super) fn forget_globals(&self) {
        let Some(run) = self.run.get() else { return };
        self.renew();
        // SAFETY: the run is live, and its loops are current.
        unsafe { ink_held_forget_globals(run) }
    }
}
