//! Copying, folding and sweeping up instructions and blocks.

use std::collections::VecDeque;
use std::ptr::NonNull;

use inkwell::llvm_sys::core::{LLVMInsertIntoBuilder, LLVMInstructionClone};
use rustc_hash::FxHashSet;

use super::pieces::RESHAPED;
use crate::analysis::Manager;
use crate::changes::Changes;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Instruction, Opcode, Value};

unsafe extern "C" {
    fn ink_is_trivially_dead(instruction: Instruction<'_>) -> bool;
    fn ink_simplify_instruction<'ir>(manager: Manager<'ir>, instruction: Instruction<'ir>) -> Option<Value<'ir>>;
    fn ink_append_block<'ir>(graveyard: NonNull<Graveyard>, into: Block<'ir>, from: Block<'ir>);
    fn ink_bury_block(graveyard: NonNull<Graveyard>, block: Block<'_>);
}

impl<'ir> Editor<'ir> {
    /// Inserts a copy of `instruction`, with its operands, metadata and debug location, before `anchor` in the same
    /// function. A phi, an exception pad and a terminator belong to their block, and are refused.
    pub fn clone_instruction(
        &mut self,
        instruction: impl Into<Instruction<'ir>>,
        anchor: impl Into<Instruction<'ir>>,
    ) -> Result<Instruction<'ir>> {
        let (original, anchor) = (instruction.into(), anchor.into());
        if original.opcode() == Opcode::Phi || original.is_pad() || original.is_terminator() {
            return refuse(format!("clone `{original}`"), "it belongs to its block");
        }
        let mut builder = self.before(anchor)?;
        builder.locate_as(original)?;
        // SAFETY: the original is live, and its copy may stand wherever a builder can.
        let copy = unsafe {
            builder.build(original.operands().as_slice(), |b| {
                let copy = LLVMInstructionClone(original.raw());
                LLVMInsertIntoBuilder(b, copy);
                copy
            })
        }?;
        if copy.as_call().is_some() {
            self.record(Changes::CALLS);
        }
        Ok(Instruction(copy))
    }

    /// Moves the code of `block` to the end of its one predecessor, which goes nowhere else, and erases the block.
    /// Returns that predecessor.
    pub fn merge_into_predecessor(&mut self, block: Block<'ir>) -> Result<Block<'ir>> {
        self.require_editable(block)?;
        let fail = |reason| refuse(format!("merge `{block:?}` into its predecessor"), reason);
        let Some(into) =
            block.predecessors().next().filter(|&it| it != block && block.predecessors().all(|other| other == it))
        else {
            return fail("it has none, or several");
        };
        let jump = Self::terminator_of(into)?;
        if !matches!(jump.opcode(), Opcode::Br | Opcode::Switch) || into.successors().any(|to| to != block) {
            return fail("that does more than jump to it");
        }
        if block.is_address_taken() {
            return fail("a `blockaddress` names it");
        }
        Self::terminator_of(block)?;
        self.record(RESHAPED);
        for phi in block.phis() {
            let value = phi.operand(0).filter(|&it| it != *phi).unwrap_or(phi.ty().poison());
            // SAFETY: a phi's operand has its type.
            unsafe { self.move_uses(*phi, value) };
            self.bury(phi);
        }
        // SAFETY: both blocks are whole, and once the jump is gone nothing uses the emptied one.
        unsafe {
            ink_append_block(self.graveyard(), into, block);
            ink_bury_block(self.graveyard(), block);
        }
        Ok(into)
    }

    /// Erases those of `candidates` that are unused and have no effect, then those of their operands that this leaves
    /// so, and so on. Returns how many went. Candidates that are erased already, or no instructions, are passed over.
    pub fn erase_dead(&mut self, candidates: impl IntoIterator<Item: Into<Value<'ir>>>) -> Result<usize> {
        let mut pending: Vec<_> = candidates.into_iter().filter_map(|it| it.into().as_instruction()).collect();
        pending.iter().filter(|it| !it.is_erased()).try_for_each(|&it| self.require_editable(it))?;
        let mut count = 0;
        while let Some(instruction) = pending.pop() {
            // SAFETY: LLVM looks only at the instruction, which is live, and at the kinds of its operands.
            if !instruction.is_erased() && unsafe { ink_is_trivially_dead(instruction) } {
                pending.extend(instruction.operands().filter_map(Value::as_instruction));
                self.bury(instruction);
                count += 1;
            }
        }
        Ok(count)
    }

    /// A constant or an existing value that can replace `instruction`, if LLVM finds one. It changes nothing.
    ///
    /// None in unreachable code, and while edits have left the function invalid. After an edit it verifies the function,
    /// so to replace many use [`simplify_instructions`](Self::simplify_instructions).
    pub fn simplified(&self, instruction: impl Into<Instruction<'ir>>) -> Option<Value<'ir>> {
        let instruction = instruction.into();
        let manager = self.analyses.llvm.manager_for_valid(instruction.function())?;
        // SAFETY: the function is live and valid, and the manager current.
        unsafe { ink_simplify_instruction(manager, instruction) }
    }

    /// Replaces each of `instructions`, which are in one function, with its [`simplified`](Self::simplified) form, and
    /// then its users with theirs. Erases what that leaves dead, and returns how many it replaced.
    pub fn simplify_instructions(
        &mut self,
        instructions: impl IntoIterator<Item: Into<Instruction<'ir>>>,
    ) -> Result<usize> {
        let mut pending: VecDeque<Instruction<'ir>> = instructions.into_iter().map(Into::into).collect();
        let Some(&first) = pending.front() else { return Ok(0) };
        self.require_editable(first)?;
        pending.iter().try_for_each(|&it| self.require_usable(*it, first.function()))?;
        let manager = self.require_valid(first.function())?;
        let (mut queued, mut replaced): (FxHashSet<_>, _) = (pending.iter().copied().collect(), Vec::new());
        while let Some(instruction) = pending.pop_front() {
            queued.remove(&instruction);
            if !instruction.is_used() {
                continue;
            }
            // SAFETY: each replacement keeps the function valid, and its control flow as the manager knows it.
            let Some(value) = (unsafe { ink_simplify_instruction(manager, instruction) }) else { continue };
            let users = instruction.users();
            if value != *instruction && self.replace_uses(instruction, value).is_ok() {
                pending.extend(users.filter(|&user| queued.insert(user)));
                replaced.push(instruction);
            }
        }
        self.erase_dead(replaced.iter().copied())?;
        Ok(replaced.len())
    }
}
