//! Copies of loops, and of other regions that control enters at one block.

use inkwell::llvm_sys::core::LLVMBuildBr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{block_of_use, ends_in, ink_call_is_convergent, ink_cannot_duplicate, require_ordinary};
use super::edges::distinct_predecessors;
use super::pieces::{RESHAPED, add_incoming};
use crate::edit::Terminator;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::{Block, Instruction, Opcode, Use, Value, require_type};

unsafe extern "C" {
    fn ink_clone_blocks<'ir>(blocks: *const Block<'ir>, made: *mut Block<'ir>, count: usize, suffix: Str<'_>);
    fn ink_rename_incoming<'ir>(block: Block<'ir>, old: Block<'ir>, new: Block<'ir>);
}

/// A loop's copy, from [`Editor::clone_loop`] or [`Editor::version_loop`].
#[derive(Clone, Debug)]
pub struct LoopCopy<'ir> {
    preheader: Block<'ir>,
    original_preheader: Block<'ir>,
    blocks: Vec<Block<'ir>>,
    copies: FxHashMap<Value<'ir>, Value<'ir>>,
}

impl<'ir> LoopCopy<'ir> {
    /// The new block that leads into the copy.
    pub fn preheader(&self) -> Block<'ir> {
        self.preheader
    }

    /// The new block that leads into the original.
    pub fn original_preheader(&self) -> Block<'ir> {
        self.original_preheader
    }

    /// The copies of the blocks, in the order that those were given.
    pub fn blocks(&self) -> &[Block<'ir>] {
        &self.blocks
    }

    /// The copy of a block of the loop.
    pub fn block(&self, original: Block<'ir>) -> Option<Block<'ir>> {
        self.copies.get(&original)?.as_block()
    }

    /// The copy of an instruction of the loop.
    pub fn instruction(&self, original: impl Into<Instruction<'ir>>) -> Option<Instruction<'ir>> {
        self.copies.get(&original.into())?.as_instruction()
    }

    /// What the copy uses where the original uses `value`: its copy, or else `value` itself.
    pub fn value(&self, value: impl Into<Value<'ir>>) -> Value<'ir> {
        let value = value.into();
        self.copies.get(&value).copied().unwrap_or(value)
    }
}

fn uses_outside<'ir>(value: Instruction<'ir>, inside: &FxHashSet<Block<'ir>>) -> Vec<Use<'ir>> {
    value.uses().filter(|&at| block_of_use(at).is_some_and(|block| !inside.contains(&block))).collect()
}

impl<'ir> Editor<'ir> {
    /// Copies the loop that has these `blocks`, with `suffix` after each name. Any region will do that control enters
    /// only at the first block.
    ///
    /// The copy leaves by the same exits, and what comes after gets its values from whichever ran. Nothing jumps to
    /// its [`preheader`](LoopCopy::preheader) yet.
    pub fn clone_loop(&mut self, blocks: &[Block<'ir>], suffix: &str) -> Result<LoopCopy<'ir>> {
        let entries = self.require_clonable(blocks, suffix)?;
        let preheader = self.split_groups(blocks[0], &[entries], "preheader")[0];
        self.copy_region(blocks, preheader, suffix)
    }

    /// [`clone_loop`](Self::clone_loop), and runs the copy if the `i1` `condition` holds and the original if not.
    ///
    /// The condition is computed before the loop. A loop with a convergent call is refused, as threads may disagree.
    pub fn version_loop(
        &mut self,
        blocks: &[Block<'ir>],
        condition: Value<'ir>,
        suffix: &str,
    ) -> Result<LoopCopy<'ir>> {
        let entries = self.require_clonable(blocks, suffix)?;
        self.require_usable(condition, blocks[0].function())?;
        require_type(condition, self.module.int_type(1))?;
        let action = || format!("version the loop at `{:?}`", blocks[0]);
        if condition.as_instruction().is_some_and(|it| blocks.contains(&it.block())) {
            return refuse(action(), "the condition is computed inside it");
        }
        if blocks.iter().flat_map(|it| it.instructions()).any(|it| ink_call_is_convergent(it)) {
            return refuse(action(), "it has a convergent call");
        }
        let choice = self.split_groups(blocks[0], &[entries], "choice")[0];
        let preheader = self.split_groups(blocks[0], &[vec![choice]], "preheader")[0];
        let copy = self.copy_region(blocks, preheader, suffix)?;
        self.set_terminator(choice, Terminator::Branch(condition, copy.preheader, preheader))?;
        Ok(copy)
    }

    /// Returns the blocks outside that jump to the first.
    fn require_clonable(&self, blocks: &[Block<'ir>], suffix: &str) -> Result<Vec<Block<'ir>>> {
        let Some(&header) = blocks.first() else { return refuse("clone a loop", "it has no blocks") };
        self.require_editable(header)?;
        blocks.iter().try_for_each(|&block| self.require_usable(block.into(), header.function()))?;
        let fail = |reason| refuse(format!("clone the loop at `{header:?}`"), reason);
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        if inside.len() < blocks.len() || suffix.contains('\0') {
            return fail("a block was given twice, or the suffix has a NUL");
        }
        let entries: Vec<_> = distinct_predecessors(header).into_iter().filter(|it| !inside.contains(it)).collect();
        let is_side_door = |&block: &Block<'ir>| {
            header.function().entry() == Some(block) || block.predecessors().any(|from| !inside.contains(&from))
        };
        if entries.is_empty() || header.is_pad() || blocks[1..].iter().any(is_side_door) {
            return fail("control must enter it by a jump to its first block");
        }
        if blocks.iter().any(|it| it.is_address_taken())
            || blocks.iter().chain(&entries).any(|&it| ends_in(it, Opcode::IndirectBr))
        {
            return fail("a copy of a block has another address");
        }
        for instruction in blocks.iter().flat_map(|it| it.instructions()) {
            if ink_cannot_duplicate(instruction) {
                return fail("it has a `noduplicate` call");
            }
            if instruction.users().any(|user| !inside.contains(&user.block())) {
                require_ordinary(*instruction)?;
            }
        }
        Ok(entries)
    }

    /// `preheader` is the one block outside that jumps to the first of `blocks`, which were checked.
    fn copy_region(&mut self, blocks: &[Block<'ir>], preheader: Block<'ir>, suffix: &str) -> Result<LoopCopy<'ir>> {
        let mut made = blocks.to_vec();
        self.record(RESHAPED);
        // SAFETY: the blocks are whole, distinct and in one function. The new preheader takes over the old one's entries.
        let new_preheader = unsafe {
            ink_clone_blocks(blocks.as_ptr(), made.as_mut_ptr(), blocks.len(), Str::new(suffix));
            let new = self.empty_block(preheader, &format!("preheader{suffix}"));
            self.append_to(new, preheader.terminator(), |b| LLVMBuildBr(b, made[0].raw_block()));
            ink_rename_incoming(made[0], preheader, new);
            new
        };
        let mut copy = LoopCopy {
            preheader: new_preheader,
            original_preheader: preheader,
            blocks: made,
            copies: FxHashMap::default(),
        };
        let mut pairs = Vec::new();
        for (&old, &new) in blocks.iter().zip(&copy.blocks) {
            copy.copies.insert(*old, *new);
            pairs.extend(old.instructions().zip(new.instructions()));
        }
        copy.copies.extend(pairs.iter().map(|&(old, new)| (*old, *new)));

        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let mut seen = FxHashSet::default();
        for exit in blocks.iter().flat_map(|it| it.successors()).filter(|&to| !inside.contains(&to) && seen.insert(to))
        {
            for phi in exit.phis() {
                for (value, from) in phi.incoming() {
                    let Some(from) = copy.block(from) else { continue };
                    // SAFETY: a copy has the type of its original.
                    unsafe { add_incoming(phi, copy.value(value), from) };
                }
            }
        }
        for (old, new) in pairs {
            if old.as_call().is_some_and(|call| self.placed_calls.contains(&call)) {
                self.note_placed(*new, new.function());
            }
            let uses = uses_outside(old, &inside);
            if !uses.is_empty() {
                // SAFETY: the uses are of the original, which may go through a phi.
                unsafe { self.rewrite_uses(old.ty().poison(), &[(old, *old), (new, *new)], &uses) };
            }
        }
        Ok(copy)
    }
}
