//! The questions that several utilities ask before they start.

use inkwell::llvm_sys::LLVMTypeKind;

use crate::analysis::Manager;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Call, Function, Instruction, Opcode, Slot, Type, Use, Value};

unsafe extern "C" {
    pub(super) safe fn ink_needs_entry_block(instruction: Instruction<'_>) -> bool;
    pub(super) safe fn ink_call_is_convergent(instruction: Instruction<'_>) -> bool;
    pub(super) safe fn ink_cannot_duplicate(instruction: Instruction<'_>) -> bool;
    pub(super) safe fn ink_is_lifetime_marker(instruction: Instruction<'_>) -> bool;
    pub(super) safe fn ink_could_be_invoke(call: Call<'_>) -> bool;
    safe fn ink_value_is_swift_error(value: Value<'_>) -> bool;
}

impl<'ir> Editor<'ir> {
    /// Checks that LLVM may look at the body of `function`. It verifies the function if that may have changed.
    pub(super) fn require_valid(&self, function: Function<'ir>) -> Result<Manager<'ir>> {
        self.require_body(function)?;
        match self.analyses.llvm.manager_for_valid(function) {
            Some(manager) => Ok(manager),
            None => {
                let reason = format!("edits have left it invalid: {}", self.analyses.llvm.fault(function));
                refuse(format!("hand `{}` to LLVM", function.name()), reason)
            }
        }
    }

    pub(super) fn require_body(&self, function: Function<'ir>) -> Result<()> {
        self.require_live(function)?;
        if function.is_declaration() {
            return refuse(format!("work on `{}`", function.name()), "it is only declared");
        }
        Ok(())
    }
}

pub(super) fn has_attribute(function: Function<'_>, name: &str) -> bool {
    function.attributes().get(Slot::Function, name).is_some()
}

/// Whether a value of this type can go through memory, a parameter or a phi.
pub(super) fn is_ordinary(ty: Type<'_>) -> bool {
    ty.is_sized() && ty.raw_kind() != LLVMTypeKind::LLVMX86_AMXTypeKind
}

/// Checks that the users of `value` may get it by way of memory or a phi.
pub(super) fn require_ordinary(value: Value<'_>) -> Result<()> {
    if !is_ordinary(value.ty()) || ink_value_is_swift_error(value) {
        return refuse(format!("pass `{value:?}` through memory or a phi"), "it can only be used directly");
    }
    Ok(())
}

/// The exception pad that `block` begins with.
pub(super) fn pad_of(block: Block<'_>) -> Option<Instruction<'_>> {
    if block.is_pad() { block.instructions().find(|it| it.is_pad()) } else { None }
}

pub(super) fn ends_in(block: Block<'_>, opcode: Opcode) -> bool {
    block.terminator().is_some_and(|last| last.opcode() == opcode)
}

/// The block in which an operand is read: for a phi's, the one that it comes from.
pub(super) fn block_of_use(at: Use<'_>) -> Option<Block<'_>> {
    let user = at.user.as_instruction()?;
    if user.opcode() != Opcode::Phi {
        return Some(user.block());
    }
    user.operand(at.index)?;
    // SAFETY: the user is a phi, with a block for each operand.
    Some(unsafe { Block::new(inkwell::llvm_sys::core::LLVMGetIncomingBlock(user.raw(), at.index as u32)) })
}
