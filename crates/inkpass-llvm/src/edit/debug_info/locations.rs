//! Saying where code comes from.

use std::ptr::null_mut;

use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;

use crate::changes::Changes;
use crate::edit::builder::Builder;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Function, Instruction, Node, Value, debug};

/// Checks that code in `function` may have `location`.
fn require_location<'ir>(location: debug::Location<'ir>, function: Function<'ir>) -> Result<()> {
    let action = || format!("use the location {location} in `{}`", function.name());
    if !location.linked_frames().all(|frame| frame.subprogram().is_some_and(debug::Subprogram::is_definition)) {
        return refuse(action(), "its scope is not in the definition of a function");
    }
    // A function with no subprogram keeps the locations of what is inlined into it.
    match (function.debug_subprogram(), location.home()) {
        (Some(own), Some(home)) if own != home => refuse(action(), format!("it belongs in `{}`", home.name())),
        _ => Ok(()),
    }
}

/// Whether the verifier insists on a location: the inliner needs one to say where it put the callee's code.
fn needs_location(instruction: Instruction<'_>) -> bool {
    let callee = instruction.as_call().map(|call| call.called_value()).and_then(Value::as_function);
    let is_described = |it: Function<'_>| !it.is_declaration() && it.debug_subprogram().is_some();
    callee.is_some_and(|it| is_described(it) && !it.is_interposable()) && is_described(instruction.function())
}

impl<'ir> Editor<'ir> {
    /// Sets or, with `None`, removes the debug location of `instruction`. It must be one of the same function.
    ///
    /// A call that may be inlined must have one, so `None` gives it line 0.
    pub fn set_debug_location(
        &mut self,
        instruction: impl Into<Instruction<'ir>>,
        location: Option<debug::Location<'ir>>,
    ) -> Result<()> {
        let instruction = instruction.into();
        self.require_editable(instruction)?;
        let raw = match location {
            Some(location) => {
                require_location(location, instruction.function())?;
                location.raw()
            }
            None if needs_location(instruction) => self.no_line(instruction.function()),
            None => null_mut(),
        };
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the location is null or fits this function.
        unsafe { LLVMInstructionSetDebugLoc(instruction.raw(), raw) };
        Ok(())
    }
}

impl<'ir> Builder<'_, 'ir> {
    /// The debug location that what is built gets.
    pub fn debug_location(&self) -> Option<debug::Location<'ir>> {
        // SAFETY: the location is null or a node.
        debug::Location::from_node(unsafe { Node::maybe(self.location) }?)
    }

    /// Gives what is built from now on this debug location of the same function, or none. Calls then get line 0.
    pub fn set_debug_location(&mut self, location: Option<debug::Location<'ir>>) -> Result<()> {
        self.editor.require_live(self.before)?;
        if let Some(location) = location {
            require_location(location, self.before.function())?;
        }
        self.location = location.map_or(null_mut(), |location| location.raw());
        Ok(())
    }
}
