//! Changing IR.
//!
//! The [`Editor`] checks each edit that LLVM would crash on, keeps debug locations, and records what
//! changed so that the right analyses are invalidated. What it cannot see cheaply, such as a use
//! that its definition does not dominate, is left to the verifier, which runs before any of LLVM's passes.

mod aggregates;
mod arithmetic;
mod atomics;
pub(crate) mod attributes;
pub(crate) mod builder;
pub(crate) mod calls;
mod control_flow;
mod debug_info;
mod definitions;
pub(crate) mod editor;
mod expanding;
mod funclets;
mod global_properties;
mod globals;
mod hoisting;
mod instructions;
mod interop;
mod memory;
mod metadata;
mod new_call;
mod pads;
mod phis;
mod places;
mod properties;
mod terminators;
mod utilities;

pub use builder::Builder;
pub use debug_info::*;
pub use definitions::FlagBehavior;
pub use editor::Editor;
pub use globals::{UsedList, Variable};
pub use interop::Inkwell;
pub use new_call::NewCall;
pub use pads::Pad;
pub use terminators::Terminator;
pub use utilities::*;

pub use crate::cloning::{CloneRequest, Clones, DebugType, NewParameter, ParameterChange};
pub use crate::edit_error::{EditError, Result};
