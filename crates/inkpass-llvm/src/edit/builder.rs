//! The builder, and what all that it builds goes through. Each kind of instruction is in its own file.

use std::ffi::c_char;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMMetadataRef, LLVMValueRef};

use super::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Instruction, Module, Type, TypeKind, Value, require_type};

/// An LLVM builder that is in place, and whether it is to fold constants.
#[repr(C)]
pub(super) struct Folding {
    builder: LLVMBuilderRef,
    folds: bool,
}

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at one place, in the order that they are built.
///
/// Each gets the debug location of the instruction that the builder was placed at. Operations on
/// constants fold, so most methods return a [`Value`].
pub struct Builder<'e, 'ir> {
    pub(super) editor: &'e mut Editor<'ir>,
    pub(super) before: Instruction<'ir>,
    pub(super) location: LLVMMetadataRef,
    /// Whether to go before the anchor's debug records too, which may come to use what is built.
    pub(super) ahead_of_records: bool,
    /// Whether the place that was asked for lies after the anchor, a call that nothing may follow.
    pub(super) is_ahead_of_final_call: bool,
    pub(super) folds: bool,
}

impl<'e, 'ir> Builder<'e, 'ir> {
    /// A builder just before `before`, which this pass may edit, with its debug location.
    pub(super) fn new(editor: &'e mut Editor<'ir>, before: Instruction<'ir>) -> Self {
        Self {
            editor,
            before,
            location: before.raw_location(),
            ahead_of_records: false,
            is_ahead_of_final_call: false,
            folds: true,
        }
    }

    /// The same builder, making an instruction even where the operands are constants.
    pub fn without_folding(self) -> Self {
        Self { folds: false, ..self }
    }

    /// The module, for making types.
    pub fn module(&self) -> Module<'ir> {
        self.editor.module
    }

    /// The editor, for declaring a function or annotating what was just built.
    pub fn edit(&mut self) -> &mut Editor<'ir> {
        self.editor
    }

    /// Gives what is built from now on the debug location of `source`, which is in the same function.
    pub fn locate_as(&mut self, source: impl Into<Instruction<'ir>>) -> Result<()> {
        let source = source.into();
        self.editor.require_usable(source.into(), self.before.function())?;
        self.location = source.raw_location();
        Ok(())
    }

    pub(super) fn require_operands(&self, operands: &[Value<'ir>]) -> Result<()> {
        self.editor.require_live(self.before)?;
        let function = self.before.function();
        for &operand in operands {
            self.editor.require_operand(operand, function)?;
            if self.is_ahead_of_final_call && operand == *self.before {
                return refuse(format!("use `{operand}`"), "only a `ret` may follow it");
            }
        }
        Ok(())
    }

    /// Checks that `operands` may be used here, and hands `make` an LLVM builder that is in place.
    ///
    /// # Safety
    /// `make` returns a value of this run.
    pub(super) unsafe fn build(
        &mut self,
        operands: &[Value<'ir>],
        make: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef,
    ) -> Result<Value<'ir>> {
        self.require_operands(operands)?;
        self.editor.record_operands(operands.iter().copied());
        let builder = self.editor.raw_builder();
        // SAFETY: the anchor is live.
        let built = unsafe {
            if self.ahead_of_records {
                LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, self.before.raw());
            } else {
                LLVMPositionBuilderBefore(builder, self.before.raw());
            }
            LLVMSetCurrentDebugLocation2(builder, self.location);
            Value::new(make(builder))
        };
        self.editor.note_placed(built, self.before.function());
        Ok(built)
    }

    /// [`build`](Self::build), for what LLVM can fold.
    ///
    /// # Safety
    /// `make` returns a value of this run.
    pub(super) unsafe fn fold(
        &mut self,
        operands: &[Value<'ir>],
        make: impl FnOnce(Folding) -> LLVMValueRef,
    ) -> Result<Value<'ir>> {
        let folds = self.folds;
        // SAFETY: the caller's promise.
        unsafe { self.build(operands, |builder| make(Folding { builder, folds })) }
    }
}

pub(super) fn require_pointer(value: Value<'_>) -> Result<()> {
    value.ty().require(value.ty().kind() == TypeKind::Pointer, "a pointer").map(drop)
}

pub(super) fn require_arguments<'ir>(signature: Type<'ir>, arguments: &[Value<'ir>]) -> Result<()> {
    let parameters = signature.require_signature()?.members();
    if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !signature.is_variadic()) {
        return refuse(format!("call a `{signature}`"), format!("{} arguments were given", arguments.len()));
    }
    arguments.iter().zip(parameters).try_for_each(|(&argument, wanted)| require_type(argument, wanted))
}
