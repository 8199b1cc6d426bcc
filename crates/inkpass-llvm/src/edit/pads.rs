//! Building exception pads.

use std::ptr::null_mut;

use inkwell::llvm_sys::core::*;

use super::builder::{Builder, UNNAMED};
use super::editor::{Editor, require_unused};
use super::new_call::is_funclet_pad;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Block, Clause, Function, Instruction, Opcode, Type, TypeKind, Value};

/// How a block that is reached by unwinding begins. A `catchswitch` is a [`Terminator`](super::Terminator).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pad<'a, 'ir> {
    /// `landingpad`.
    Landing {
        /// The type of its result: `{ ptr, i32 }` for C++ and Rust.
        ty: Type<'ir>,
        /// Which exceptions it stops.
        clauses: &'a [Clause<'ir>],
        /// Whether it runs for every exception.
        is_cleanup: bool,
    },
    /// `catchpad`, within this `catchswitch`, with these arguments.
    Catch(Value<'ir>, &'a [Value<'ir>]),
    /// `cleanuppad`, within this pad or none, with these arguments.
    Cleanup(Option<Value<'ir>>, &'a [Value<'ir>]),
}

fn value_of(clause: Clause<'_>) -> Value<'_> {
    let (Clause::Catch(value) | Clause::Filter(value)) = clause;
    value
}

pub(super) fn has_opcode(value: Value<'_>, opcode: Opcode) -> bool {
    value.as_instruction().is_some_and(|it| it.opcode() == opcode)
}

/// The pad that `block` begins with.
pub(super) fn pad_of(block: Block<'_>) -> Option<Instruction<'_>> {
    if block.is_pad() { block.instructions().find(|it| it.is_pad()) } else { None }
}

pub(super) fn require_parent(parent: Option<Value<'_>>) -> Result<()> {
    match parent {
        Some(other) if !is_funclet_pad(other) => {
            refuse(format!("put a pad within `{other:?}`"), "that is no `catchpad` or `cleanuppad`")
        }
        _ => Ok(()),
    }
}

pub(super) fn require_personality(function: Function<'_>) -> Result<()> {
    // SAFETY: the value is a function.
    if unsafe { LLVMHasPersonalityFn(function.raw()) } == 0 {
        return refuse(
            format!("handle exceptions in `{}`", function.name()),
            "it has no personality; use `set_personality`",
        );
    }
    Ok(())
}

/// Checks that `block`, which has no pad, can be given one. Only `switch` may lead to it.
pub(super) fn require_no_jumps_to<'ir>(block: Block<'ir>, switch: Option<Block<'ir>>) -> Result<()> {
    if block.function().entry() == Some(block)
        || block.is_address_taken()
        || block.predecessors().any(|from| Some(from) != switch)
    {
        return refuse(format!("make `{block:?}` an exception pad"), "it is reached without unwinding");
    }
    Ok(())
}

impl<'ir> Pad<'_, 'ir> {
    fn opcode(self) -> Opcode {
        match self {
            Self::Landing { .. } => Opcode::LandingPad,
            Self::Catch(..) => Opcode::CatchPad,
            Self::Cleanup(..) => Opcode::CleanupPad,
        }
    }

    fn operands(self) -> Vec<Value<'ir>> {
        match self {
            Self::Landing { clauses, .. } => clauses.iter().copied().map(value_of).collect(),
            Self::Catch(switch, arguments) => [arguments, &[switch]].concat(),
            Self::Cleanup(parent, arguments) => [arguments, parent.as_slice()].concat(),
        }
    }

    fn require_well_formed(self) -> Result<()> {
        match self {
            Self::Landing { clauses: [], is_cleanup: false, .. } => {
                refuse("build a `landingpad`", "it needs a clause, or to be a cleanup")
            }
            Self::Landing { ty, clauses, .. } => {
                for &clause in clauses {
                    let (value, kind) = (value_of(clause), value_of(clause).ty().kind());
                    match clause {
                        _ if !value.is_constant() => return Err(EditError::NotConstant { value: value.describe() }),
                        Clause::Catch(_) => value.ty().require(kind == TypeKind::Pointer, "a pointer")?,
                        Clause::Filter(_) => value.ty().require(kind == TypeKind::Array, "an array")?,
                    };
                }
                // That of a statepoint is a token.
                ty.require(ty.is_sized() || ty.zero().is_ok(), "a type with a size").map(drop)
            }
            Self::Catch(switch, _) if !has_opcode(switch, Opcode::CatchSwitch) => {
                refuse(format!("put a `catchpad` within `{switch:?}`"), "that is no `catchswitch`")
            }
            Self::Catch(..) => Ok(()),
            Self::Cleanup(parent, _) => require_parent(parent),
        }
    }

    /// # Safety
    /// The pad is well formed.
    unsafe fn build(self, at: &mut Builder<'_, 'ir>) -> Result<Value<'ir>> {
        let list = |values: &[Value<'ir>]| values.as_ptr().cast_mut().cast();
        // SAFETY: the caller's promise. A `Value` is a transparent pointer, and LLVM takes null for `none`.
        unsafe {
            at.build(&self.operands(), |b| match self {
                Self::Landing { ty, clauses, is_cleanup } => {
                    let pad = LLVMBuildLandingPad(b, ty.raw(), null_mut(), clauses.len() as u32, UNNAMED);
                    for &clause in clauses {
                        LLVMAddClause(pad, value_of(clause).raw());
                    }
                    LLVMSetCleanup(pad, is_cleanup.into());
                    pad
                }
                Self::Catch(switch, arguments) => {
                    LLVMBuildCatchPad(b, switch.raw(), list(arguments), arguments.len() as u32, UNNAMED)
                }
                Self::Cleanup(parent, arguments) => {
                    let parent = parent.map_or(null_mut(), Value::raw);
                    LLVMBuildCleanupPad(b, parent, list(arguments), arguments.len() as u32, UNNAMED)
                }
            })
        }
    }
}

impl<'ir> Editor<'ir> {
    /// Makes `block` begin with `pad`. Nothing may jump to the block, and the function needs a personality.
    ///
    /// A pad of the same kind that is there already is erased, and the new one takes its uses and its name.
    pub fn set_pad(&mut self, block: Block<'ir>, pad: Pad<'_, 'ir>) -> Result<Instruction<'ir>> {
        self.require_editable(block)?;
        require_personality(block.function())?;
        pad.require_well_formed()?;
        let old = pad_of(block);
        match (old, pad) {
            (Some(old), _) if old.opcode() != pad.opcode() || pad.operands().contains(&old) => {
                return refuse(format!("replace `{old}`"), "the new pad is of another kind, or uses it");
            }
            (Some(old), Pad::Landing { ty, .. }) if ty != old.ty() => require_unused(*old)?,
            (Some(_), _) => {}
            (None, Pad::Catch(switch, _)) => {
                require_no_jumps_to(block, switch.as_instruction().map(Instruction::block))?
            }
            (None, _) => require_no_jumps_to(block, None)?,
        }
        let first = old.or(block.first_insertion_point()).map_or_else(|| Self::terminator_of(block), Ok)?;
        // SAFETY: the pad was checked above.
        let new =
            Instruction(unsafe { pad.build(&mut Builder { ahead_of_records: true, ..Builder::new(self, first) }) }?);
        self.record(Changes::CONTROL_FLOW);
        if let Some(old) = old {
            self.hand_over(old, new)?;
        }
        Ok(new)
    }
}
