//! What a loop pass owes LLVM's loop manager: valid IR, loops in their canonical form, and analyses that are right.
//!
//! To verify takes time in proportion to the function, so it is put off while only Rust passes will look.

use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;

use crate::analysis::{Freshness, LoopRun, Stale};
use crate::changes::Changes;
use crate::ir::{Block, Function};

unsafe extern "C" {
    fn ink_loop_run_header<'ir>(run: LoopRun) -> Block<'ir>;
    fn ink_loop_run_visit(run: LoopRun, header: LLVMBasicBlockRef);
    fn ink_loop_run_stop(run: LoopRun);
    fn ink_loop_run_is_closed(run: LoopRun) -> bool;
    fn ink_loop_run_is_simplified(run: LoopRun) -> bool;
    fn ink_simplify_held_loops(run: LoopRun) -> bool;
    fn ink_close_held_loops(run: LoopRun) -> bool;
}

/// How a loop pass stands in its pipeline.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub(super) is_required: bool,
    /// Whether LLVM's passes may run in the same loop manager.
    pub(super) shares_manager: bool,
}

/// The function is invalid.
pub(super) struct Invalid;

/// One run of a pass on one loop. No handle may be held across `prepare` or `finish`, which can erase code.
pub(super) struct Upkeep<'a, 'ir> {
    run: LoopRun,
    llvm: &'a Freshness,
    function: Function<'ir>,
    standing: Standing,
}

impl<'a, 'ir> Upkeep<'a, 'ir> {
    /// # Safety
    /// `run` is on `function` and lives until the pass that `llvm` has begun is ended. The result is not used after that.
    pub(super) unsafe fn new(run: LoopRun, llvm: &'a Freshness, function: Function<'ir>, standing: Standing) -> Self {
        // SAFETY: the caller's promise.
        unsafe { llvm.held.begin(run) };
        if standing.shares_manager {
            // LLVM's loop passes keep only the held results right, and the rest is dropped after the last loop.
            llvm.held.outdate(Stale::ALL_OTHERS);
        }
        Self { run, llvm, function, standing }
    }

    /// # Safety
    /// The pass has not run yet.
    pub(super) unsafe fn header(&self) -> Block<'ir> {
        // SAFETY: the run is live, and so is its loop.
        unsafe { ink_loop_run_header(self.run) }
    }

    /// Puts the loop in its canonical form, and returns what that changed.
    ///
    /// LLVM leaves that out for `optnone` and past a bisect limit, and a pass on another loop may have opened this one.
    pub(super) fn prepare(&self) -> Result<Changes, Invalid> {
        let is_required = self.standing.is_required;
        if !is_required && self.llvm.unverified.is_empty() {
            return Ok(Changes::empty());
        }
        // SAFETY: the run is live, and nothing has been edited.
        let (is_closed, is_simplified) =
            unsafe { (ink_loop_run_is_closed(self.run), !is_required || ink_loop_run_is_simplified(self.run)) };
        if is_closed && is_simplified { Ok(Changes::empty()) } else { self.restore(!is_simplified) }
    }

    /// Settles what the pass owes for its `changes`, and returns what that changed.
    pub(super) fn finish(&self, changes: Changes) -> Result<Changes, Invalid> {
        if changes.is_empty() {
            return Ok(changes);
        }
        let held = &self.llvm.held;
        held.renew();
        if !changes.needs_verifying() {
            return Ok(Changes::empty());
        }
        self.llvm.forget_globals(self.function);
        self.llvm.unverified.add_function(self.function, changes);
        let reshaped = changes.contains(Changes::CONTROL_FLOW);
        let is_due = reshaped || self.standing.shares_manager || held.waits_for_verifier();
        // SAFETY: the run is live, and the control flow is as it was.
        if is_due || !unsafe { ink_loop_run_is_closed(self.run) } {
            self.restore(reshaped)
        } else {
            Ok(Changes::empty())
        }
    }

    fn restore(&self, simplify: bool) -> Result<Changes, Invalid> {
        let held = &self.llvm.held;
        held.renew();
        if !self.llvm.is_valid(self.function) {
            return Err(Invalid);
        }
        self.llvm.unverified.remove_function(self.function);
        let mut changes = Changes::empty();
        // SAFETY: the run is live, the function is valid and stays so, and its dominators and loops are current.
        unsafe {
            if simplify && ink_simplify_held_loops(self.run) {
                changes = Changes::INSTRUCTIONS | Changes::CONTROL_FLOW | Changes::CALLS;
            }
            if ink_close_held_loops(self.run) {
                changes |= Changes::INSTRUCTIONS;
            }
            if !changes.is_empty() {
                held.outdate(Stale::VALUES | Stale::ALL_OTHERS);
            }
            held.renew_all();
        }
        Ok(changes)
    }

    /// Has the manager come to the loops of `headers` next, in that order. A header need not be live.
    pub(super) fn visit(&self, headers: &[LLVMBasicBlockRef]) {
        for &header in headers.iter().rev() {
            // SAFETY: the run is live, and the header is only looked up.
            unsafe { ink_loop_run_visit(self.run, header) };
        }
    }

    /// Ends the manager's work on this function.
    pub(super) fn stop(&self) {
        // SAFETY: the run is live.
        unsafe { ink_loop_run_stop(self.run) }
    }
}
