//! Code on every way out of a function.

use std::ptr::{NonNull, null_mut};

use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashSet;

use super::checks::{has_attribute, ink_could_be_invoke, pad_of};
use super::pieces::RESHAPED;
use super::unwinding::{enclosing_pads, funclets_of, ink_has_funclets, parent_of_pad};
use crate::edit::builder::{Builder, UNNAMED};
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Function, Instruction, Opcode};

unsafe extern "C" {
    pub(super) fn ink_unwind_to<'ir>(
        graveyard: NonNull<Graveyard>,
        old: Instruction<'ir>,
        pad: Block<'ir>,
    ) -> Instruction<'ir>;
}

/// The personalities that run a cleanup for any exception. The inliner wants a module's functions to share one.
const PERSONALITIES: [&str; 7] = [
    "__gxx_personality_v0",
    "rust_eh_personality",
    "__CxxFrameHandler3",
    "__gxx_personality_seh0",
    "__gxx_personality_sj0",
    "__gxx_wasm_personality_v0",
    "__gcc_personality_v0",
];

/// Where an `invoke`, `cleanupret` or `catchswitch` unwinds to, unless that is the caller.
fn unwind_target(last: Instruction<'_>) -> Option<Block<'_>> {
    // SAFETY: the getter takes these three.
    unsafe { Block::maybe(LLVMGetUnwindDest(last.raw())) }
}

/// What may unwind to the caller, in a valid function with funclets.
fn escapes_from_funclets(function: Function<'_>) -> Result<Vec<Instruction<'_>>> {
    let calls: Vec<_> = function.calls().collect();
    let pads = funclets_of(function, &calls)
        .or_else(|call| refuse(format!("catch what `{call}` throws"), "several exception funclets share its block"))?;
    let mut sources: Vec<_> = calls.into_iter().map(Instruction::from).zip(pads).collect();
    for last in function.blocks().filter_map(Block::terminator) {
        match last.opcode() {
            Opcode::CleanupRet => sources.push((last, last.operand(0))),
            Opcode::CatchSwitch => sources.push((last, Some(*last))),
            _ => {}
        }
    }
    // Where some of what leaves a funclet stays in the function, the rest is known not to throw.
    let (mut caught, mut escapes) = (FxHashSet::default(), Vec::new());
    for (source, within) in sources {
        if !source.is_terminator() {
            escapes.extend(source.as_call().filter(|&call| ink_could_be_invoke(call)).map(|_| (source, within)));
        } else if let Some(target) = unwind_target(source) {
            let level = pad_of(target).and_then(parent_of_pad);
            caught.extend(enclosing_pads(within).take_while(|&pad| Some(*pad) != level));
        } else {
            escapes.push((source, within));
        }
    }
    escapes.retain(|&(_, within)| !enclosing_pads(within).any(|pad| caught.contains(&pad)));
    Ok(escapes.into_iter().map(|(source, _)| source).collect())
}

impl<'ir> Editor<'ir> {
    /// Calls `build` with a builder at each of the [`exit_places`](Self::exit_places) of `function`.
    pub fn insert_on_exits(
        &mut self,
        function: Function<'ir>,
        mut build: impl FnMut(&mut Builder<'_, 'ir>) -> Result<()>,
    ) -> Result<()> {
        for place in self.exit_places(function)? {
            build(&mut self.before(place)?)?;
        }
        Ok(())
    }

    /// Instructions such that code [`before`](Self::before) them runs once whenever `function` returns or unwinds.
    ///
    /// Unless the function is `nounwind`, each call that may throw is replaced with an `invoke` of a new cleanup. A
    /// function with no personality gets the module's, or else the target's. `longjmp` and `exit` pass no place.
    pub fn exit_places(&mut self, function: Function<'ir>) -> Result<Vec<Instruction<'ir>>> {
        self.require_editable(function)?;
        self.require_valid(function)?;
        if has_attribute(function, "presplitcoroutine") {
            return refuse(
                format!("find the exits of `{}`", function.name()),
                "it is a coroutine that is not yet split",
            );
        }
        if !has_attribute(function, "nounwind") {
            self.catch_every_exception(function)?;
        }
        let leaves = |last: &Instruction<'ir>| match last.opcode() {
            Opcode::Return | Opcode::Resume => true,
            Opcode::CleanupRet => unwind_target(*last).is_none(),
            _ => false,
        };
        Ok(function.blocks().filter_map(Block::terminator).filter(leaves).collect())
    }

    fn catch_every_exception(&mut self, function: Function<'ir>) -> Result<()> {
        let escapes = if ink_has_funclets(function) {
            escapes_from_funclets(function)?
        } else {
            function.calls().filter(|&call| ink_could_be_invoke(call)).map(Instruction::from).collect()
        };
        if !escapes.is_empty() && function.personality().is_none() {
            let personality = self.usual_personality()?;
            self.require_usable(personality.into(), function)?;
            self.record(RESHAPED);
            // SAFETY: both are live functions.
            unsafe { LLVMSetPersonalityFn(function.raw(), personality.raw()) };
        }
        let landing_pads: Vec<_> = function.instructions().filter(|it| it.opcode() == Opcode::LandingPad).collect();
        for pad in &landing_pads {
            self.record(RESHAPED);
            // SAFETY: it is a landing pad. Otherwise the unwinder would pass it by with what it does not catch.
            unsafe { LLVMSetCleanup(pad.raw(), 1) };
        }
        let Some(last) = function.blocks().next_back().filter(|_| !escapes.is_empty()) else { return Ok(()) };
        let module = self.module;
        let exception = match landing_pads.first() {
            Some(pad) => pad.ty(),
            None => module.struct_type(&[module.pointer_type(0), module.int_type(32)])?,
        };
        self.gather_frame(function)?;
        // SAFETY: either arm makes a whole cleanup of the kind that the personality has. Each escape unwinds to the
        // caller so far, and lies in no funclet that unwinds elsewhere.
        unsafe {
            let cleanup = self.empty_block(last, "unwind");
            if ink_has_funclets(function) {
                let pad = self.append_to(cleanup, None, |b| LLVMBuildCleanupPad(b, null_mut(), null_mut(), 0, UNNAMED));
                self.append_to(cleanup, None, |b| LLVMBuildCleanupRet(b, pad.raw(), null_mut()));
            } else {
                let pad =
                    self.append_to(cleanup, None, |b| LLVMBuildLandingPad(b, exception.raw(), null_mut(), 0, UNNAMED));
                LLVMSetCleanup(pad.raw(), 1);
                self.append_to(cleanup, None, |b| LLVMBuildResume(b, pad.raw()));
            }
            // Backwards, so that no split moves an instruction twice.
            for &escape in escapes.iter().rev() {
                let new = ink_unwind_to(self.graveyard(), escape, cleanup);
                self.note_placed(new.into(), function);
            }
        }
        Ok(())
    }

    fn usual_personality(&mut self) -> Result<Function<'ir>> {
        let module = self.module;
        if let Some(known) = PERSONALITIES.iter().find_map(|name| module.function(name)) {
            return Ok(known);
        }
        let name = match module.triple() {
            triple if triple.contains("msvc") => "__CxxFrameHandler3",
            triple if triple.starts_with("wasm") => "__gxx_wasm_personality_v0",
            triple if triple.contains("windows") && !triple.starts_with('i') => "__gcc_personality_seh0",
            _ => "__gcc_personality_v0",
        };
        match module.function(name) {
            Some(known) => Ok(known),
            None => self.declare(name, module.int_type(32).variadic_function(&[])),
        }
    }
}
