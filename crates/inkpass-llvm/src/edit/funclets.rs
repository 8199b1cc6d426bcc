//! Calls inside the funclets of Windows and WebAssembly exception handling.
//!
//! Such a call must name its funclet in a bundle, or the back end deletes it. Which funclet a new block is in shows
//! only once something jumps to it, so the bundles are settled when the pass ends.

use super::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Call, Function, Value};

unsafe extern "C" {
    safe fn ink_has_funclets(function: Function<'_>) -> bool;
    fn ink_find_funclets<'ir>(
        function: Function<'ir>,
        calls: *const Call<'ir>,
        pads: *mut Option<Value<'ir>>,
        count: usize,
    ) -> Option<Call<'ir>>;
    fn ink_call_in_funclet<'ir>(old: Call<'ir>, pad: Option<Value<'ir>>) -> Option<Call<'ir>>;
}

impl<'ir> Editor<'ir> {
    /// Notes that `value` was built in, or moved within, `function`.
    pub(super) fn note_placed(&mut self, value: Value<'ir>, function: Function<'ir>) {
        if ink_has_funclets(function) {
            self.placed_calls.extend(value.as_call());
        }
    }

    pub(super) fn name_funclets(&mut self) -> Result<()> {
        if self.placed_calls.is_empty() {
            return Ok(());
        }
        // The set is only searched: inkwell may have freed some of its calls.
        let placed = std::mem::take(&mut self.placed_calls);
        let functions = match self.only_function() {
            Some(only) => vec![only],
            None => self.module.functions().collect(),
        };
        for function in functions.into_iter().filter(|&function| ink_has_funclets(function)) {
            let calls: Vec<_> = function.calls().filter(|call| placed.contains(call)).collect();
            if !calls.is_empty() {
                self.name_funclets_in(function, &calls)?;
            }
        }
        Ok(())
    }

    fn name_funclets_in(&mut self, function: Function<'ir>, calls: &[Call<'ir>]) -> Result<()> {
        let mut pads = vec![None; calls.len()];
        // SAFETY: the calls are live and in the function, whose pads the editor has kept of their kinds.
        if let Some(call) = unsafe { ink_find_funclets(function, calls.as_ptr(), pads.as_mut_ptr(), calls.len()) } {
            return refuse(
                format!("place `{call}`"),
                "several exception funclets share its block, and it can name one",
            );
        }
        for (&old, pad) in calls.iter().zip(pads) {
            // SAFETY: the pad is one of the call's function.
            let Some(new) = (unsafe { ink_call_in_funclet(old, pad) }) else { continue };
            // SAFETY: the copy has the call's type.
            unsafe { self.move_uses(old.into(), new.into()) };
            self.bury(old.into());
        }
        Ok(())
    }
}
