//! Unchecked steps, from which the utilities make whole edits.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};

use super::checks::{ink_is_lifetime_marker, ink_needs_entry_block};
use crate::changes::Changes;
use crate::edit::builder::UNNAMED;
use crate::edit::editor::Editor;
use crate::edit_error::Result;
use crate::ffi::c_string;
use crate::ir::{Block, Function, Instruction, Type, Value};

/// What a utility that reshapes a function records.
pub(super) const RESHAPED: Changes = Changes::INSTRUCTIONS.union(Changes::CONTROL_FLOW).union(Changes::CALLS);

/// # Safety
/// `phi` is a phi, and `value` has its type.
pub(super) unsafe fn add_incoming<'ir>(phi: Instruction<'ir>, value: Value<'ir>, from: Block<'ir>) {
    // SAFETY: the caller's promise.
    unsafe { LLVMAddIncoming(phi.raw(), &mut value.raw(), &mut from.raw_block(), 1) }
}

impl<'ir> Editor<'ir> {
    /// A block with nothing in it, after `neighbour`.
    ///
    /// # Safety
    /// `neighbour` is live, and the block gets a terminator before the edit ends.
    pub(super) unsafe fn empty_block(&mut self, neighbour: Block<'ir>, name: &str) -> Block<'ir> {
        self.record(RESHAPED);
        let (context, function) = (self.module.context(), neighbour.function());
        // SAFETY: the caller's promise.
        unsafe {
            let block = LLVMAppendBasicBlockInContext(context, function.raw(), c_string(name).as_ptr());
            LLVMMoveBasicBlockAfter(block, neighbour.raw_block());
            Block::new(block)
        }
    }

    /// Appends what `make` builds, at the debug location of `source`, or else at line 0.
    ///
    /// # Safety
    /// `block` has no terminator yet, and `make` inserts and returns an instruction.
    pub(super) unsafe fn append_to(
        &mut self,
        block: Block<'ir>,
        source: Option<Instruction<'ir>>,
        make: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef,
    ) -> Instruction<'ir> {
        let location = source.map(Instruction::raw_location).filter(|it| !it.is_null());
        let (builder, location) = (self.raw_builder(), location.unwrap_or_else(|| self.no_line(block.function())));
        // SAFETY: the caller's promise.
        unsafe {
            LLVMPositionBuilderAtEnd(builder, block.raw_block());
            LLVMSetCurrentDebugLocation2(builder, location);
            Instruction(Value::new(make(builder)))
        }
    }

    /// A phi with no entries, first in `block`.
    ///
    /// # Safety
    /// `block` is live, `ty` is an operand's, and the phi gets its entries before the edit ends.
    pub(super) unsafe fn empty_phi(&mut self, block: Block<'ir>, ty: Type<'ir>) -> Instruction<'ir> {
        let builder = self.raw_builder();
        // SAFETY: the caller's promise. With no first instruction, the builder goes to the end.
        unsafe {
            LLVMPositionBuilderBeforeDbgRecords(builder, block.raw_block(), LLVMGetFirstInstruction(block.raw_block()));
            let phi = LLVMBuildPhi(builder, ty.raw(), UNNAMED);
            LLVMInstructionSetDebugLoc(phi, std::ptr::null_mut());
            Instruction(Value::new(phi))
        }
    }

    /// Moves what only works in the entry block ahead of its first call, where no split at a call takes it out.
    pub(super) fn gather_frame(&mut self, function: Function<'ir>) -> Result<()> {
        let code = function.entry().into_iter().flat_map(Block::instructions);
        let mut rest = code.skip_while(|&it| it.as_call().is_none() || ink_needs_entry_block(it));
        let Some(first_call) = rest.next() else { return Ok(()) };
        for instruction in rest.filter(|&it| ink_needs_entry_block(it)) {
            self.move_before(instruction, first_call)?;
        }
        Ok(())
    }

    /// Erases the lifetime markers of `slot`, which can name nothing but the `alloca` itself.
    pub(super) fn drop_lifetime_markers(&mut self, slot: Value<'ir>) {
        for marker in slot.users().filter(|&user| ink_is_lifetime_marker(user) && !user.is_terminator()) {
            if !marker.is_erased() && !marker.is_used() {
                self.bury(marker);
            }
        }
    }
}
