//! Putting a callee's body in the place of a call.

use std::ffi::c_void;
use std::ptr::NonNull;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{has_attribute, ink_cannot_duplicate};
use super::pieces::RESHAPED;
use crate::analysis::Manager;
use crate::changes::Changes;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::{Block, Call, Function, Instruction};

type Report<'ir> = unsafe extern "C" fn(*mut c_void, Instruction<'ir>);

unsafe extern "C" {
    fn ink_inline_obstacle<'ir>(manager: Manager<'ir>, call: Call<'ir>) -> Str<'static>;
    fn ink_inline<'ir>(
        graveyard: NonNull<Graveyard>,
        call: Call<'ir>,
        update_callee_profile: bool,
        state: *mut c_void,
        report: Report<'ir>,
    ) -> bool;
}

unsafe extern "C" fn collect<'ir>(calls: *mut c_void, new: Instruction<'ir>) {
    // SAFETY: the shim passes back the vector that it was given.
    unsafe { &mut *calls.cast::<Vec<Call<'ir>>>() }.extend(new.as_call());
}

/// Why the body of `callee` would not do what `call` does. LLVM's inliner leaves these to its callers.
fn unsoundness<'ir>(call: Call<'ir>, callee: Function<'ir>) -> Option<&'static str> {
    Some(if callee.is_declaration() {
        "the callee is only declared"
    } else if callee.is_interposable() {
        "the linker may put another definition in the callee's place"
    } else if callee.signature() != call.signature() {
        "the call's signature is not the callee's"
    } else if callee.calling_convention() != call.calling_convention() {
        "the call's calling convention is not the callee's"
    } else if has_attribute(callee, "presplitcoroutine") {
        "the callee is a coroutine that is not yet split"
    } else if has_attribute(callee, "returns_twice") {
        "the callee returns twice"
    } else if has_attribute(callee, "naked") || has_attribute(call.function(), "naked") {
        "a naked function has no frame"
    } else if callee.blocks().any(Block::is_address_taken) {
        "a `blockaddress` points into the callee"
    } else if callee.instructions().any(|it| ink_cannot_duplicate(it)) {
        "the callee has a `noduplicate` call"
    } else {
        return None;
    })
}

impl<'ir> Editor<'ir> {
    /// Replaces a direct `call` or `invoke` with the callee's body, and returns the calls that this brings, other than
    /// those of intrinsics. The refusal says why a call cannot be inlined.
    ///
    /// `noinline` and `optnone` are left to the pass. It verifies the caller first, so for many calls use
    /// [`inline_calls`](Self::inline_calls).
    pub fn inline_call(&mut self, call: Call<'ir>) -> Result<Vec<Call<'ir>>> {
        self.inline_calls(&[call]).remove(0)
    }

    /// [`inline_call`](Self::inline_call) on each of `calls` in turn, verifying each function once.
    pub fn inline_calls(&mut self, calls: &[Call<'ir>]) -> Vec<Result<Vec<Call<'ir>>>> {
        let (mut verdicts, mut gathered) = (FxHashMap::default(), FxHashSet::default());
        let mut inline = |call: Call<'ir>| {
            self.require_inlinable(call, &mut verdicts)?;
            if gathered.insert(call.function()) {
                self.gather_frame(call.function())?;
            }
            // SAFETY: the call was just checked, and inlining keeps a function valid.
            Ok(unsafe { self.inline(call) })
        };
        calls.iter().map(|&call| inline(call)).collect()
    }

    fn require_inlinable(
        &self,
        call: Call<'ir>,
        verdicts: &mut FxHashMap<Function<'ir>, Result<Manager<'ir>>>,
    ) -> Result<()> {
        self.require_editable(call)?;
        let caller = call.function();
        // Printing the call itself would number all of its function.
        let fail = |reason: &str| {
            let name = call.callee().map_or("a call".to_owned(), |callee| format!("`{}`", callee.name()));
            refuse(format!("inline {name} into `{}`", caller.name()), reason)
        };
        let Some(callee) = call.called_value().as_function() else { return fail("the call is not direct") };
        if let Some(reason) = unsoundness(call, callee) {
            return fail(reason);
        }
        let mut verdict = |function| verdicts.entry(function).or_insert_with(|| self.require_valid(function)).clone();
        verdict(callee)?;
        let manager = verdict(caller)?;
        // SAFETY: the call is direct and fits its callee, and both functions are valid. The reason is a literal.
        let obstacle = unsafe { ink_inline_obstacle(manager, call) }.text();
        if !obstacle.is_empty() {
            return fail(&format!("LLVM objects: {obstacle}"));
        }
        let personality = callee.personality();
        if personality.is_some() && callee.calls().chain([call]).any(|it| self.placed_calls.contains(&it)) {
            return fail("a call that this pass has placed does not name its exception funclet yet");
        }
        let operands = callee.instructions().flat_map(|it| it.operands()).chain(personality);
        for constant in operands.filter(|it| it.is_constant()) {
            self.require_usable(constant, caller)?;
        }
        Ok(())
    }

    /// # Safety
    /// [`require_inlinable`](Self::require_inlinable) holds.
    unsafe fn inline(&mut self, call: Call<'ir>) -> Vec<Call<'ir>> {
        let (caller, is_placed) = (call.function(), self.placed_calls.contains(&call));
        let known: FxHashSet<_> = if is_placed { caller.calls().collect() } else { FxHashSet::default() };
        let (mut new, is_module_pass) = (Vec::new(), self.only_function().is_none());
        self.record(RESHAPED);
        // SAFETY: the caller's promise. The shim keeps what LLVM would free.
        let has_new_attributes = unsafe {
            ink_inline(
                self.graveyard(),
                call,
                is_module_pass,
                std::ptr::from_mut::<Vec<Call<'ir>>>(&mut new).cast(),
                collect,
            )
        };
        if has_new_attributes {
            self.record(Changes::ANNOTATIONS);
            self.changed_properties(caller);
        }
        if is_placed {
            // The call had no funclet to pass on, not even to intrinsics.
            for brought in caller.calls().filter(|it| !known.contains(it)) {
                self.note_placed(brought.into(), caller);
            }
        }
        new
    }
}
