//! Phis, and keeping their entries in step with the edges.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use rustc_hash::FxHashMap;

use super::builder::UNNAMED;
use super::editor::Editor;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Block, Instruction, Kind, Type, Value, require_type};

unsafe extern "C" {
    fn ink_remove_incoming<'ir>(to: Block<'ir>, from: *const Block<'ir>, count: usize);
    fn ink_set_incoming<'ir>(phi: Instruction<'ir>, from: Block<'ir>, value: Value<'ir>);
}

pub(super) fn value_from<'ir>(phi: Instruction<'ir>, from: Block<'ir>) -> Option<Value<'ir>> {
    match phi.kind() {
        Kind::Phi(phi) => phi.value_from(from),
        _ => None,
    }
}

pub(super) fn missing_value<'ir>(phi: Instruction<'ir>, from: Block<'ir>) -> EditError {
    EditError::MissingPhiValue { phi: phi.to_string(), from: from.describe() }
}

pub(super) fn add_incoming<'ir>(phi: Instruction<'ir>, value: Value<'ir>, from: Block<'ir>) {
    // SAFETY: callers pass a phi and a value of its type.
    unsafe { LLVMAddIncoming(phi.raw(), &mut value.raw(), &mut from.raw_block(), 1) }
}

/// Drops from the phis of `to` all their entries for the blocks in `from`.
pub(super) fn forget_edges<'ir>(from: &[Block<'ir>], to: Block<'ir>) {
    // SAFETY: the blocks are passed with their count.
    unsafe { ink_remove_incoming(to, from.as_ptr(), from.len()) }
}

/// Each of `blocks` once, in order, with how often it comes up.
pub(super) fn tally<'ir>(blocks: impl IntoIterator<Item = Block<'ir>>) -> Vec<(Block<'ir>, usize)> {
    let (mut counts, mut places) = (Vec::new(), FxHashMap::default());
    for block in blocks {
        let place = *places.entry(block).or_insert(counts.len());
        if place == counts.len() {
            counts.push((block, 0));
        }
        counts[place].1 += 1;
    }
    counts
}

impl<'ir> Editor<'ir> {
    /// Adds a phi to `block`, given a value for each predecessor.
    ///
    /// For a value that does not exist yet, give poison and use [`set_incoming`](Self::set_incoming).
    /// The operands are in the order of `incoming`, repeated where a block has several edges.
    pub fn add_phi(
        &mut self,
        block: Block<'ir>,
        ty: Type<'ir>,
        incoming: &[(Value<'ir>, Block<'ir>)],
    ) -> Result<Instruction<'ir>> {
        self.require_editable(block)?;
        let mut edges: FxHashMap<_, _> = tally(block.predecessors()).into_iter().collect();
        let mut entries = Vec::new();
        for &(value, from) in incoming {
            self.require_usable(value, block.function())?;
            require_type(value, ty)?;
            // A block that is no predecessor is passed on, to be refused.
            let count = edges.get_mut(&from).map_or(1, std::mem::take);
            entries.extend(std::iter::repeat_n((value, from), count));
        }
        self.add_phi_per_edge(block, ty, &entries)
    }

    /// Adds a phi to `block` whose operands are exactly `incoming`: one for each edge, in any order.
    ///
    /// This is the form in which a phi lists its own. Edges from one block must bring the same value.
    pub fn add_phi_per_edge(
        &mut self,
        block: Block<'ir>,
        ty: Type<'ir>,
        incoming: &[(Value<'ir>, Block<'ir>)],
    ) -> Result<Instruction<'ir>> {
        self.require_editable(block)?;
        ty.require_sized()?;
        // The verifier lets this through, and the inliner crashes on it.
        if block.function().entry() == Some(block) {
            return refuse(format!("add a phi to `{block:?}`"), "nothing can jump to the entry block");
        }
        let mut edges: FxHashMap<_, _> = tally(block.predecessors()).into_iter().collect();
        let mut values = FxHashMap::default();
        for &(value, from) in incoming {
            self.require_usable(value, block.function())?;
            require_type(value, ty)?;
            let problem = match edges.get_mut(&from) {
                None => "does not jump to it",
                Some(0) => "has more entries than edges",
                Some(_) if *values.entry(from).or_insert(value) != value => "brings two different values",
                Some(left) => {
                    *left -= 1;
                    continue;
                }
            };
            return refuse(format!("add a phi to `{block:?}`"), format!("`{from:?}` {problem}"));
        }
        if let Some(from) = block.predecessors().find(|from| edges[from] > 0) {
            return Err(EditError::MissingPhiValue { phi: format!("phi {ty}"), from: from.describe() });
        }
        self.record_operands(incoming.iter().map(|entry| entry.0));
        let builder = self.raw_builder();
        // SAFETY: a phi may stand first in any block, before the debug records there.
        let phi = unsafe {
            let first = LLVMGetFirstInstruction(block.raw_block());
            LLVMPositionBuilderBeforeDbgRecords(builder, block.raw_block(), first);
            let phi = LLVMBuildPhi(builder, ty.raw(), UNNAMED);
            LLVMInstructionSetDebugLoc(phi, std::ptr::null_mut());
            Instruction(Value::new(phi))
        };
        for &(value, from) in incoming {
            add_incoming(phi, value, from);
        }
        Ok(phi)
    }

    /// Sets the value that `phi` takes on every edge from `from`.
    pub fn set_incoming(
        &mut self,
        phi: impl Into<Instruction<'ir>>,
        from: Block<'ir>,
        value: Value<'ir>,
    ) -> Result<()> {
        let phi = phi.into();
        self.require_editable(phi)?;
        self.require_usable(value, phi.function())?;
        let Some(old) = value_from(phi, from) else {
            return refuse(
                format!("set what `{phi}` takes from `{from:?}`"),
                "it is no phi with an entry for that block",
            );
        };
        require_type(value, phi.ty())?;
        self.record_replacement(old, value);
        // SAFETY: the instruction is a phi of the value's type.
        unsafe { ink_set_incoming(phi, from, value) };
        Ok(())
    }
}
