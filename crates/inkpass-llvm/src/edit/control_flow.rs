//! Blocks and edges. After each edit every block has a terminator, and every phi an entry for each edge.

use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::has_no_address;
use super::editor::{Editor, Graveyard};
use super::phis::{add_incoming, forget_edges, missing_value, tally, value_from};
use super::places::require_open_before;
use super::terminators::{Terminator, require_unwind_target};
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::{Str, c_string};
use crate::ir::{Block, Call, Function, Instruction, Opcode, TypeKind, Value, require_type};

unsafe extern "C" {
    fn ink_split_block<'ir>(at: Instruction<'ir>, name: Str<'_>) -> Block<'ir>;
    fn ink_version_call<'ir>(call: Call<'ir>, callee: Value<'ir>) -> Call<'ir>;
    fn ink_bury_block(graveyard: NonNull<Graveyard>, block: Block<'_>);
}

impl<'ir> Editor<'ir> {
    /// Adds a block that holds only `unreachable` to the end of `function`, which becomes defined if it was not.
    ///
    /// What is built in it has line 0, unless [`Builder::locate_as`](super::Builder::locate_as) gives it a place.
    pub fn add_block(&mut self, function: Function<'ir>, name: &str) -> Result<Block<'ir>> {
        self.require_editable(function)?;
        if function.is_declaration() {
            self.require_module_pass(|| format!("define `{}`", function.name()))?;
        }
        self.record(Changes::all() - Changes::METADATA);
        let builder = self.raw_builder();
        // SAFETY: the function is live, and the new block is empty.
        unsafe {
            let block = LLVMAppendBasicBlockInContext(self.module.context(), function.raw(), c_string(name).as_ptr());
            LLVMPositionBuilderAtEnd(builder, block);
            LLVMSetCurrentDebugLocation2(builder, self.no_line(function));
            LLVMBuildUnreachable(builder);
            Ok(Block::new(block))
        }
    }

    /// Moves `block` to just after `anchor` in the order that blocks are written. The entry block stays first.
    pub fn move_block_after(&mut self, block: Block<'ir>, anchor: Block<'ir>) -> Result<()> {
        self.require_editable(block)?;
        self.require_usable(anchor.into(), block.function())?;
        if block.function().entry() == Some(block) {
            return refuse(format!("move `{block:?}`"), "the entry block stays first");
        }
        if block != anchor {
            self.record(Changes::INSTRUCTIONS | Changes::CONTROL_FLOW);
            // SAFETY: both blocks are live and in one function.
            unsafe { LLVMMoveBasicBlockAfter(block.raw_block(), anchor.raw_block()) };
        }
        Ok(())
    }

    /// Moves `at` and all after it to a new block, which the old one jumps to. Returns the new block.
    pub fn split_block(&mut self, at: impl Into<Instruction<'ir>>, name: &str) -> Result<Block<'ir>> {
        let at = at.into();
        self.builder(at, at)?;
        require_open_before(at, || format!("split a block at `{at}`"))?;
        Self::terminator_of(at.block())?;
        self.record(Changes::INSTRUCTIONS | Changes::CONTROL_FLOW);
        // SAFETY: the block is whole, and `at` is past its phis and pad.
        Ok(unsafe { ink_split_block(at, Str::new(name)) })
    }

    /// Makes every edge from `from` to `old` lead to `new`.
    ///
    /// Each phi of `new` takes its value from `values`; failing that, the one that it has for `from`;
    /// failing that, the one that would have reached it through `old`.
    pub fn redirect_edge(
        &mut self,
        from: Block<'ir>,
        old: Block<'ir>,
        new: Block<'ir>,
        values: &[(Instruction<'ir>, Value<'ir>)],
    ) -> Result<()> {
        self.require_editable(from)?;
        let (terminator, function) = (Self::terminator_of(from)?, from.function());
        let edges: Vec<u32> =
            (0..).zip(from.successors()).filter(|&(_, to)| to == old).map(|(index, _)| index).collect();
        let action = || format!("redirect the edge from `{from:?}` to `{old:?}`");
        if edges.is_empty() {
            return refuse(action(), "there is none");
        }
        if old == new {
            return Ok(());
        }
        if terminator.opcode() == Opcode::IndirectBr {
            return refuse(action(), "`indirectbr` jumps to an address, which would still be the old block's");
        }
        if old.is_pad() && new.is_pad() && terminator.opcode() != Opcode::CatchSwitch {
            self.require_usable(new.into(), function)?;
            require_unwind_target(Some(new), terminator.opcode() == Opcode::Invoke)?;
        } else {
            self.require_jump_target(old, function)?;
            self.require_jump_target(new, function)?;
        }
        let values: FxHashMap<_, _> = values.iter().rev().copied().collect();
        let mut entries = Vec::new();
        for phi in new.phis() {
            let given = values.get(&phi).copied();
            let through_old = value_from(phi, old).and_then(|value| match value.as_instruction() {
                Some(defined) if defined.block() == old => value_from(defined, from),
                _ => Some(value),
            });
            let value = given.or(value_from(phi, from)).or(through_old).ok_or_else(|| missing_value(phi, from))?;
            if [value_from(phi, from), given.or(through_old)].iter().flatten().any(|&other| other != value) {
                return refuse(action(), format!("`{phi}` would need two values for one block; split the edge first"));
            }
            self.require_usable(value, function)?;
            require_type(value, phi.ty())?;
            entries.push((phi, value));
        }
        self.record(Changes::INSTRUCTIONS | Changes::CONTROL_FLOW | Changes::CALLS);
        forget_edges(&[from], old);
        for edge in edges {
            // SAFETY: the terminator has this successor.
            unsafe { LLVMSetSuccessor(terminator.raw(), edge, new.raw_block()) };
            for &(phi, value) in &entries {
                add_incoming(phi, value, from);
            }
        }
        Ok(())
    }

    /// Puts a new block on the edges from `from` to `to`, and returns it.
    pub fn split_edge(&mut self, from: Block<'ir>, to: Block<'ir>, name: &str) -> Result<Block<'ir>> {
        self.require_editable(from)?;
        self.require_jump_target(to, from.function())?;
        let terminator = Self::terminator_of(from)?;
        if terminator.opcode() == Opcode::IndirectBr || !from.successors().any(|it| it == to) {
            return refuse(format!("split the edge from `{from:?}` to `{to:?}`"), "there is no direct one");
        }
        let middle = self.add_block(from.function(), name)?;
        for phi in to.phis() {
            add_incoming(phi, value_from(phi, from).unwrap_or(phi.ty().poison()), middle);
        }
        // SAFETY: the target was checked above.
        let jump = unsafe { self.swap_terminator(Self::terminator_of(middle)?, Terminator::Jump(to)) }?;
        self.copy_location(jump, terminator)?;
        self.redirect_edge(from, to, middle, &[])?;
        Ok(middle)
    }

    /// Splits `call` in two: a copy, which is returned, runs if the called pointer equals `callee`, and
    /// `call` itself if it does not. A phi joins their results.
    pub fn version_call(&mut self, call: Call<'ir>, callee: Value<'ir>) -> Result<Call<'ir>> {
        self.require_editable(call)?;
        self.require_usable(callee, call.function())?;
        require_type(callee, call.called_value().ty())?;
        if call.tail() == crate::ir::Tail::Must || call.ty().kind() == TypeKind::Other {
            return refuse(format!("split `{call}`"), "its result cannot go through a phi");
        }
        if has_no_address(callee) || has_no_address(call.called_value()) {
            return refuse(format!("split `{call}`"), "intrinsics and inline assembly have no address to compare");
        }
        self.record(Changes::INSTRUCTIONS | Changes::CONTROL_FLOW | Changes::CALLS);
        // SAFETY: the call is live, and the two pointers can be compared. LLVM erases only jumps that it made.
        let copy = unsafe { ink_version_call(call, callee) };
        self.note_placed(copy.into(), copy.function());
        Ok(copy)
    }

    /// Erases the blocks that no path from the entry reaches, and returns how many there were.
    pub fn erase_unreachable_blocks(&mut self, function: Function<'ir>) -> Result<usize> {
        self.require_editable(function)?;
        let mut pending: Vec<_> =
            function.blocks().filter(|block| block.is_address_taken()).chain(function.entry()).collect();
        let mut kept: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            pending.extend(block.successors().filter(|&next| kept.insert(next)));
        }
        let dead: Vec<_> = function.blocks().filter(|block| !kept.contains(block)).collect();
        if dead.is_empty() {
            return Ok(0);
        }
        let pads = dead.iter().filter_map(|block| block.instructions().find(|it| it.is_pad()));
        for pad in pads.filter(|pad| pad.opcode() != Opcode::LandingPad) {
            if let Some(user) = pad.users().find(|user| kept.contains(&user.block())) {
                return Err(EditError::StillUsed { value: pad.describe(), user: user.describe() });
            }
        }
        self.record(Changes::all() - Changes::METADATA);
        for (to, _) in tally(dead.iter().flat_map(|block| block.successors()).filter(|to| kept.contains(to))) {
            forget_edges(&Vec::from_iter(to.predecessors().filter(|from| !kept.contains(from))), to);
        }
        for &block in &dead {
            // SAFETY: only dead blocks jump here, and the graveyard keeps the block until the pass ends.
            unsafe { ink_bury_block(self.graveyard(), block) };
        }
        Ok(dead.len())
    }
}
