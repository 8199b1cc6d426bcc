//! Where a [`Builder`] can be put.

use std::ptr::null_mut;

use inkwell::llvm_sys::debuginfo::LLVMDIBuilderCreateDebugLocation;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::builder::Builder;
use super::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Call, Function, Instruction, Opcode};

/// The call that `place` follows, if no code may come between that and the block's `ret`.
fn final_call_before(place: Instruction<'_>) -> Option<Call<'_>> {
    let leads_to_return = match place.opcode() {
        Opcode::Return => true,
        Opcode::BitCast => place.next().is_some_and(|next| next.opcode() == Opcode::Return),
        _ => false,
    };
    if leads_to_return { place.block().final_call() } else { None }
}

pub(super) fn require_open_before(place: Instruction<'_>, action: impl FnOnce() -> String) -> Result<()> {
    match final_call_before(place) {
        Some(call) => refuse(action(), format!("only a `ret` may follow `{call}`")),
        None => Ok(()),
    }
}

impl<'ir> Editor<'ir> {
    pub(super) fn builder(
        &mut self,
        before: Instruction<'ir>,
        located_as: Instruction<'ir>,
    ) -> Result<Builder<'_, 'ir>> {
        self.require_editable(before)?;
        if before.opcode() == Opcode::Phi || before.is_pad() {
            return refuse(format!("insert before `{before}`"), "phis and exception pads come first in their block");
        }
        Ok(Builder { location: located_as.raw_location(), ..Builder::new(self, before) })
    }

    /// The debug location for code that belongs to no source line. Null if `function` has no debug information.
    pub(super) fn no_line(&self, function: Function<'ir>) -> LLVMMetadataRef {
        function.subprogram().map_or(null_mut(), |scope| {
            // SAFETY: a subprogram is a scope.
            unsafe { LLVMDIBuilderCreateDebugLocation(self.module.context(), 0, 0, scope.raw(), null_mut()) }
        })
    }

    pub(super) fn terminator_of(block: Block<'ir>) -> Result<Instruction<'ir>> {
        block.terminator().map_or_else(|| refuse(format!("edit `{block:?}`"), "it has no terminator"), Ok)
    }

    fn first_place(block: Block<'ir>) -> Result<Instruction<'ir>> {
        block
            .first_insertion_point()
            .map_or_else(|| refuse(format!("insert into `{block:?}`"), "it can hold no code"), Ok)
    }

    /// [`first_place`](Self::first_place), without passing every phi each time that it is asked about one block.
    fn place_after_phis(&mut self, block: Block<'ir>) -> Result<Instruction<'ir>> {
        let place = match self.after_phis.filter(|last| last.block() == block) {
            Some(mut place) => {
                while let Some(earlier) = place.previous().filter(|it| it.opcode() != Opcode::Phi && !it.is_pad()) {
                    place = earlier;
                }
                place
            }
            None => Self::first_place(block)?,
        };
        Ok(*self.after_phis.insert(place))
    }

    /// A builder just before `anchor`.
    ///
    /// Nothing may come between a `musttail` call and its `ret`, so for that `ret` it builds ahead of the call.
    pub fn before(&mut self, anchor: impl Into<Instruction<'ir>>) -> Result<Builder<'_, 'ir>> {
        let anchor = anchor.into();
        match final_call_before(anchor) {
            Some(call) => Ok(Builder { is_ahead_of_final_call: true, ..self.builder(call.into(), anchor)? }),
            None => self.builder(anchor, anchor),
        }
    }

    /// A builder just after `anchor`, or after all the phis if it is one.
    ///
    /// It builds ahead of any debug records there, so that they may describe its values. If `anchor` has
    /// no debug location, that of the following instruction is used.
    pub fn after(&mut self, anchor: impl Into<Instruction<'ir>>) -> Result<Builder<'_, 'ir>> {
        let anchor = anchor.into();
        self.require_editable(anchor)?;
        let next = match anchor.next() {
            _ if anchor.opcode() == Opcode::Phi => self.place_after_phis(anchor.block())?,
            Some(next) => next,
            None => return refuse(format!("insert after `{anchor}`"), "it ends its block"),
        };
        require_open_before(next, || format!("insert after `{anchor}`"))?;
        let located_as = if anchor.raw_location().is_null() { next } else { anchor };
        Ok(Builder { ahead_of_records: true, ..self.builder(next, located_as)? })
    }

    /// A builder at the top of `block`, after its phis and exception pad.
    pub fn at_start(&mut self, block: Block<'ir>) -> Result<Builder<'_, 'ir>> {
        self.before(Self::first_place(block)?)
    }

    /// A builder just before the terminator of `block`.
    pub fn at_end(&mut self, block: Block<'ir>) -> Result<Builder<'_, 'ir>> {
        self.before(Self::terminator_of(block)?)
    }

    /// A builder at the top of `function`, where `alloca`s belong. What it builds has no source line.
    pub fn at_entry(&mut self, function: Function<'ir>) -> Result<Builder<'_, 'ir>> {
        let Some(entry) = function.entry() else {
            return refuse(format!("insert into `{}`", function.name()), "it is only declared");
        };
        Ok(Builder { location: null_mut(), ahead_of_records: true, ..self.at_start(entry)? })
    }
}
