//! Exception handling: landing pads, and the funclets of Windows and WebAssembly.

use inkwell::llvm_sys::core::LLVMIsCleanup;

use super::declare::view;
use crate::ir::handles::{Block, Instruction, Value};
use crate::ir::snapshot::{Snapshot, snapshot};
use crate::ir::types::TypeKind;

unsafe extern "C" {
    safe fn ink_catch_switch_unwinds(switch: CatchSwitch<'_>) -> bool;
}

view! {
    /// `landingpad`.
    LandingPad {}
}

view! {
    /// `resume`.
    Resume {
        /// What a landing pad gave.
        value = 0,
    }
}

view! {
    /// `catchswitch`.
    CatchSwitch {}
}

view! {
    /// `catchpad`.
    CatchPad {}
}

view! {
    /// `cleanuppad`.
    CleanupPad {}
}

view! {
    /// `catchret`.
    CatchReturn {
        /// The `catchpad` that it leaves.
        pad = 0,
    }
}

view! {
    /// `cleanupret`.
    CleanupReturn {
        /// The `cleanuppad` that it leaves.
        pad = 0,
    }
}

/// Which exceptions a [`LandingPad`] stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause<'ir> {
    /// Those of the type that this constant pointer stands for.
    Catch(Value<'ir>),
    /// Those of no type in this constant array.
    Filter(Value<'ir>),
}

impl<'ir> LandingPad<'ir> {
    /// Whether it runs for every exception, whatever its clauses.
    pub fn is_cleanup(self) -> bool {
        // SAFETY: the instruction is a `landingpad`.
        unsafe { LLVMIsCleanup(self.raw()) != 0 }
    }

    /// The clauses, in the order that they are tried.
    pub fn clauses(self) -> Snapshot<Clause<'ir>> {
        snapshot(self.operands().map(|operand| match operand.ty().kind() {
            TypeKind::Array => Clause::Filter(operand),
            _ => Clause::Catch(operand),
        }))
    }
}

impl<'ir> CatchSwitch<'ir> {
    /// The pad that it lies within, if any.
    pub fn parent(self) -> Option<Value<'ir>> {
        self.operand(0).filter(|parent| !parent.is_constant())
    }

    /// Where an exception goes that no handler takes. None for the caller.
    pub fn unwind(self) -> Option<Block<'ir>> {
        ink_catch_switch_unwinds(self).then(|| self.block_operand(1))
    }

    /// The blocks of its `catchpad`s, in the order that they are tried.
    pub fn handlers(self) -> Snapshot<Block<'ir>> {
        snapshot(self.operands().skip(1 + usize::from(self.unwind().is_some())).filter_map(Value::as_block))
    }
}

/// A funclet's pad has its parent last.
fn arguments_and_parent(pad: Instruction<'_>) -> (Snapshot<Value<'_>>, Value<'_>) {
    let mut operands = pad.operands();
    let parent = operands.next_back().unwrap_or_else(|| pad.ty().poison());
    (operands, parent)
}

impl<'ir> CatchPad<'ir> {
    /// The `catchswitch` that it is a handler of.
    pub fn switch(self) -> Value<'ir> {
        arguments_and_parent(self.0).1
    }

    /// What the personality needs to know, such as the type that is caught.
    pub fn arguments(self) -> Snapshot<Value<'ir>> {
        arguments_and_parent(self.0).0
    }
}

impl<'ir> CleanupPad<'ir> {
    /// The pad that it lies within, if any.
    pub fn parent(self) -> Option<Value<'ir>> {
        Some(arguments_and_parent(self.0).1).filter(|parent| !parent.is_constant())
    }

    /// What the personality needs to know.
    pub fn arguments(self) -> Snapshot<Value<'ir>> {
        arguments_and_parent(self.0).0
    }
}

impl<'ir> CatchReturn<'ir> {
    /// Where the program goes on.
    pub fn target(self) -> Block<'ir> {
        self.block_operand(1)
    }
}

impl<'ir> CleanupReturn<'ir> {
    /// Where the exception goes next. None for the caller.
    pub fn unwind(self) -> Option<Block<'ir>> {
        self.operand(1)?.as_block()
    }
}
