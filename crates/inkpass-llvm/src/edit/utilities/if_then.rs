//! Code that runs only if a condition holds.

use super::checks::ink_needs_entry_block;
use crate::edit::Terminator;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Instruction, Value, require_type};

impl<'ir> Editor<'ir> {
    /// Adds a block that runs just before `before` if the `i1` `condition` holds, and returns it.
    ///
    /// `before` and all after it move to a new block, but for the entry block's `alloca`s. The new branches have its
    /// debug location, and so has what [`at_end`](Self::at_end) builds in the returned block.
    pub fn insert_if_then(&mut self, condition: Value<'ir>, before: impl Into<Instruction<'ir>>) -> Result<Block<'ir>> {
        let (head, rest) = self.split_for(condition, before.into())?;
        let then = self.add_arm(head, "then", Terminator::Jump(rest))?;
        self.set_terminator(head, Terminator::Branch(condition, then, rest))?;
        Ok(then)
    }

    /// [`insert_if_then`](Self::insert_if_then), with a second block that runs if the condition does not hold.
    pub fn insert_if_then_else(
        &mut self,
        condition: Value<'ir>,
        before: impl Into<Instruction<'ir>>,
    ) -> Result<(Block<'ir>, Block<'ir>)> {
        let (head, rest) = self.split_for(condition, before.into())?;
        let otherwise = self.add_arm(head, "else", Terminator::Jump(rest))?;
        let then = self.add_arm(head, "then", Terminator::Jump(rest))?;
        self.set_terminator(head, Terminator::Branch(condition, then, otherwise))?;
        Ok((then, otherwise))
    }

    /// [`insert_if_then`](Self::insert_if_then), with a block that ends in `unreachable`: the place for a trap.
    pub fn insert_if_then_unreachable(
        &mut self,
        condition: Value<'ir>,
        before: impl Into<Instruction<'ir>>,
    ) -> Result<Block<'ir>> {
        let (head, rest) = self.split_for(condition, before.into())?;
        let then = self.add_arm(head, "then", Terminator::Unreachable)?;
        self.set_terminator(head, Terminator::Branch(condition, then, rest))?;
        Ok(then)
    }

    /// Splits the block at `before`, and returns both halves.
    fn split_for(&mut self, condition: Value<'ir>, before: Instruction<'ir>) -> Result<(Block<'ir>, Block<'ir>)> {
        let at = self.before(before)?.before;
        self.require_usable(condition, at.function())?;
        require_type(condition, self.module.int_type(1))?;
        let head = at.block();
        let moving: Vec<_> = std::iter::successors(Some(at), |it| it.next()).collect();
        if moving.iter().any(|&it| *it == condition) {
            return refuse(format!("branch on `{condition}` before `{before}`"), "it is not yet computed there");
        }
        let staying: Vec<_> = moving.into_iter().filter(|&it| ink_needs_entry_block(it)).collect();
        let rest = self.split_block(at, "rest")?;
        let jump = Self::terminator_of(head)?;
        for instruction in staying {
            self.move_before(instruction, jump)?;
        }
        Ok((head, rest))
    }

    /// A block just after `head` that ends in `end`, at the debug location of `head`'s terminator.
    fn add_arm(&mut self, head: Block<'ir>, name: &str, end: Terminator<'_, 'ir>) -> Result<Block<'ir>> {
        let arm = self.add_block(head.function(), name)?;
        // SAFETY: both blocks are live and in one function, whose entry stays first.
        unsafe { inkwell::llvm_sys::core::LLVMMoveBasicBlockAfter(arm.raw_block(), head.raw_block()) };
        let last = self.set_terminator(arm, end)?;
        let source = Self::terminator_of(head)?;
        if !source.raw_location().is_null() {
            self.copy_location(last, source)?;
        }
        Ok(arm)
    }
}
