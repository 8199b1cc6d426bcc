//! Lets a region be outlined that unwinds to landing pads outside it, which LLVM's extractor refuses.
//!
//! Its `invoke`s become calls, and the one call of the new function becomes an `invoke`. Before each, the region
//! stores which pad it was meant for.

use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{block_of_use, has_attribute, ink_could_be_invoke, is_ordinary, pad_of};
use crate::edit::Terminator;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::Result;
use crate::ir::{Block, Instruction, Opcode, Use};

unsafe extern "C" {
    fn ink_invoke_to_call<'ir>(graveyard: NonNull<Graveyard>, invoke: Instruction<'ir>) -> Instruction<'ir>;
}

/// Whether a `blockaddress` is among the operands in `blocks`, however deep. LLVM's extractor refuses that.
fn mentions_block_address(blocks: &[Block<'_>]) -> bool {
    let mut pending: Vec<_> = blocks.iter().flat_map(|it| it.instructions()).flat_map(|it| it.operands()).collect();
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if value.is_a(LLVMIsABlockAddress).is_some() {
            return true;
        }
        if value.is_constant() && seen.insert(value) {
            pending.extend(value.operands());
        }
    }
    false
}

/// What unwinds out of a region.
pub(super) struct Unwinding<'ir> {
    /// Each pad outside, with the blocks that unwind to it.
    targets: Vec<(Instruction<'ir>, Vec<Block<'ir>>)>,
    /// The calls that may throw to the function's caller.
    uncaught: Vec<Instruction<'ir>>,
}

impl<'ir> Unwinding<'ir> {
    pub(super) fn of(blocks: &[Block<'ir>]) -> Self {
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let (mut targets, mut indices, mut uncaught) = (Vec::new(), FxHashMap::default(), Vec::new());
        for &from in blocks {
            for to in from.successors().filter(|to| to.is_pad() && !inside.contains(to)) {
                let index = *indices.entry(to).or_insert(targets.len());
                if index == targets.len() {
                    targets.extend(pad_of(to).map(|pad| (pad, Vec::new())));
                }
                targets[index].1.push(from);
            }
            if !has_attribute(from.function(), "nounwind") {
                uncaught
                    .extend(from.instructions().filter(|it| it.as_call().is_some_and(|it| ink_could_be_invoke(it))));
            }
        }
        Self { targets, uncaught }
    }

    pub(super) fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Why one landing pad cannot stand for all that the region of these `blocks` unwinds to.
    pub(super) fn obstacle(&self, blocks: &[Block<'ir>]) -> Option<&'static str> {
        let first = self.targets.first()?.0;
        let differs = |pad: Instruction<'ir>| pad.ty() != first.ty() || !pad.operands().eq(first.operands());
        let handles =
            |block: &Block<'ir>| block.is_pad() || block.terminator().is_some_and(|it| it.opcode() == Opcode::Resume);
        let has_odd_phi = |pad: Instruction<'ir>| pad.block().phis().any(|phi| !is_ordinary(phi.ty()));
        Some(
            if self
                .targets
                .iter()
                .any(|&(pad, _)| pad.opcode() != Opcode::LandingPad || !is_ordinary(pad.ty()) || has_odd_phi(pad))
            {
                "it unwinds to a funclet outside it, or to a pad that needs a token"
            } else if mentions_block_address(blocks) {
                "it uses a `blockaddress`"
            } else if blocks.iter().any(handles) {
                "it handles some exceptions itself, and unwinds to a pad outside it with others"
            } else if self.targets.iter().any(|it| differs(it.0))
                || (first.operand_count() > 0 && !self.uncaught.is_empty())
            {
                "the function does not catch the same exceptions from all of it"
            } else {
                return None;
            },
        )
    }
}

impl<'ir> Editor<'ir> {
    /// Cuts the edges that unwind out of a region that has no [obstacle](Unwinding::obstacle). If there were any, it
    /// returns the landing pad's block that a call of the region must unwind to.
    pub(super) fn reroute_unwinding(&mut self, blocks: &[Block<'ir>]) -> Result<Option<Block<'ir>>> {
        let Unwinding { targets, uncaught } = Unwinding::of(blocks);
        let Some(&(model, _)) = targets.first() else { return Ok(None) };
        let (function, number) = (model.function(), self.module.int_type(32));
        // SAFETY: the block is whole, and a copy of a landing pad uses only constants.
        let (landing, caught) = unsafe {
            let (landing, copy) = (self.empty_block(model.block(), "landing"), LLVMInstructionClone(model.raw()));
            LLVMSetCleanup(copy, 1);
            let caught = self.append_to(landing, Some(model), |b| {
                LLVMInsertIntoBuilder(b, copy);
                copy
            });
            self.append_to(landing, Some(model), |b| LLVMBuildUnreachable(b));
            (landing, caught)
        };
        let mut ways = Vec::new();
        for (pad, sources) in targets {
            let way = self.split_groups(pad.block(), std::slice::from_ref(&sources), "unwound")[0];
            for phi in way.phis() {
                self.demote_phi(phi)?;
            }
            let mut calls = Vec::new();
            for invoke in sources.into_iter().filter_map(Block::terminator) {
                // SAFETY: only an `invoke` leads to a landing pad, and this one has no phis for LLVM to free.
                calls.push(unsafe { ink_invoke_to_call(self.graveyard(), invoke) });
            }
            if let Some(copy) = pad_of(way) {
                // SAFETY: the pads have one type.
                unsafe { self.move_uses(*copy, *caught) };
                self.bury(copy);
            }
            ways.push((way, calls));
        }
        if !uncaught.is_empty() {
            // SAFETY: the block is whole.
            unsafe {
                let onwards = self.empty_block(landing, "resume");
                self.append_to(onwards, None, |b| LLVMBuildResume(b, caught.raw()));
                ways.push((onwards, uncaught));
            }
        }
        if let [(only, _)] = ways[..] {
            self.set_terminator(landing, Terminator::Jump(only))?;
        } else {
            let (slot, mut cases) = (self.at_entry(function)?.alloca(number)?, Vec::new());
            for (index, (way, calls)) in (0..).zip(ways) {
                for call in calls {
                    self.before(call)?.store(number.int(index)?, slot)?;
                }
                cases.push((number.int(index)?, way));
            }
            let which = self.at_end(landing)?.load(number, slot)?;
            self.set_terminator(landing, Terminator::Switch(which, cases[0].1, &cases[1..]))?;
        }
        // LLVM would reload these only after a return.
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let is_outside = |at: Use<'ir>| block_of_use(at).is_some_and(|block| !inside.contains(&block));
        for value in
            blocks.iter().flat_map(|it| it.instructions()).filter(|it| it.uses().any(is_outside)).collect::<Vec<_>>()
        {
            self.demote_uses(value, is_outside)?;
        }
        Ok(Some(landing))
    }
}
