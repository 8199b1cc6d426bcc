//! Blocks, edges and phis. After each edit every block has a terminator, and every phi an entry for each edge.

use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::UNNAMED;
use super::calls::has_no_address;
use super::editor::{Editor, Graveyard, require_unused};
use super::places::require_open_before;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::{Str, c_string};
use crate::ir::{Block, Call, Function, Instruction, Kind, Opcode, Type, TypeKind, Value, require_type};

unsafe extern "C" {
    fn ink_split_block<'ir>(at: Instruction<'ir>, name: Str<'_>) -> Block<'ir>;
    fn ink_version_call<'ir>(call: Call<'ir>, callee: Value<'ir>) -> Call<'ir>;
    fn ink_remove_incoming<'ir>(to: Block<'ir>, from: *const Block<'ir>, count: usize);
    fn ink_bury_block(graveyard: NonNull<Graveyard>, block: Block<'_>);
}

/// How a block ends.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Terminator<'a, 'ir> {
    /// `br label`.
    Jump(Block<'ir>),
    /// `br i1`: to the first block if the condition holds, otherwise to the second.
    Branch(Value<'ir>, Block<'ir>, Block<'ir>),
    /// `switch` on an integer, with a default block and constant cases.
    Switch(Value<'ir>, Block<'ir>, &'a [(Value<'ir>, Block<'ir>)]),
    /// `ret`.
    Return(Option<Value<'ir>>),
    /// `unreachable`.
    Unreachable,
}

impl<'ir> Terminator<'_, 'ir> {
    fn targets(self) -> Vec<Block<'ir>> {
        match self {
            Self::Jump(to) => vec![to],
            Self::Branch(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, default, cases) => cases.iter().map(|case| case.1).chain([default]).collect(),
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }

    fn operand(self) -> Option<Value<'ir>> {
        match self {
            Self::Branch(value, ..) | Self::Switch(value, ..) | Self::Return(Some(value)) => Some(value),
            _ => None,
        }
    }
}

fn value_from<'ir>(phi: Instruction<'ir>, from: Block<'ir>) -> Option<Value<'ir>> {
    match phi.kind() {
        Kind::Phi(phi) => phi.value_from(from),
        _ => None,
    }
}

fn missing_value<'ir>(phi: Instruction<'ir>, from: Block<'ir>) -> EditError {
    EditError::MissingPhiValue { phi: phi.to_string(), from: from.describe() }
}

fn add_incoming<'ir>(phi: Instruction<'ir>, value: Value<'ir>, from: Block<'ir>) {
    // SAFETY: callers pass a phi and a value of its type.
    unsafe { LLVMAddIncoming(phi.raw(), &mut value.raw(), &mut from.raw_block(), 1) }
}

/// Drops from the phis of `to` all their entries for the blocks in `from`.
fn forget_edges<'ir>(from: &[Block<'ir>], to: Block<'ir>) {
    // SAFETY: the blocks are passed with their count.
    unsafe { ink_remove_incoming(to, from.as_ptr(), from.len()) }
}

/// Each of `blocks` once, in order, with how often it comes up.
fn tally<'ir>(blocks: impl IntoIterator<Item = Block<'ir>>) -> Vec<(Block<'ir>, usize)> {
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
    pub(super) fn terminator_of(block: Block<'ir>) -> Result<Instruction<'ir>> {
        block.terminator().map_or_else(|| refuse(format!("edit `{block:?}`"), "it has no terminator"), Ok)
    }

    fn require_jump_target(&self, to: Block<'ir>, function: Function<'ir>) -> Result<()> {
        self.require_usable(to.into(), function)?;
        if function.entry() == Some(to) || to.is_pad() {
            return refuse(format!("jump to `{to:?}`"), "it is the entry block or an exception pad");
        }
        Ok(())
    }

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

    /// Replaces the terminator of `block`, keeping its debug location.
    ///
    /// Phis lose their entries for edges that go. A block with phis can be a target only if it was one
    /// before; [`redirect_edge`](Self::redirect_edge) takes values for a new one.
    pub fn set_terminator(&mut self, block: Block<'ir>, new: Terminator<'_, 'ir>) -> Result<Instruction<'ir>> {
        self.require_editable(block)?;
        let (old, function) = (Self::terminator_of(block)?, block.function());
        require_unused(old.into())?;
        if new.operand() == Some(old.into()) {
            return refuse(format!("replace `{old}`"), "the new terminator would use its result");
        }
        self.require_well_typed(new, function)?;
        let mut entries = Vec::new();
        for (to, edges) in tally(new.targets()) {
            self.require_jump_target(to, function)?;
            for phi in to.phis() {
                let value = value_from(phi, block).ok_or_else(|| missing_value(phi, block))?;
                entries.extend(std::iter::repeat_n((phi, value), edges));
            }
        }
        let old_targets = tally(block.successors());
        // SAFETY: the operands and targets were checked above.
        let built = unsafe { self.swap_terminator(old, new) }?;
        for (to, _) in old_targets {
            forget_edges(&[block], to);
        }
        for (phi, value) in entries {
            add_incoming(phi, value, block);
        }
        Ok(built)
    }

    /// Puts `new` in the place of `old`, and leaves phis to the caller.
    ///
    /// # Safety
    /// The operands of `new` have the types that it needs, and its targets are blocks of the same function.
    unsafe fn swap_terminator(&mut self, old: Instruction<'ir>, new: Terminator<'_, 'ir>) -> Result<Instruction<'ir>> {
        // SAFETY: the caller's promise.
        let built = unsafe {
            self.builder(old, old)?.build(new.operand().as_slice(), |b| match new {
                Terminator::Jump(to) => LLVMBuildBr(b, to.raw_block()),
                Terminator::Branch(on, then, otherwise) => {
                    LLVMBuildCondBr(b, on.raw(), then.raw_block(), otherwise.raw_block())
                }
                Terminator::Switch(on, default, cases) => {
                    let switch = LLVMBuildSwitch(b, on.raw(), default.raw_block(), cases.len() as u32);
                    for (value, to) in cases {
                        LLVMAddCase(switch, value.raw(), to.raw_block());
                    }
                    switch
                }
                Terminator::Return(Some(value)) => LLVMBuildRet(b, value.raw()),
                Terminator::Return(None) => LLVMBuildRetVoid(b),
                Terminator::Unreachable => LLVMBuildUnreachable(b),
            })?
        };
        self.record(Changes::CONTROL_FLOW | Changes::CALLS);
        self.bury(old);
        Ok(Instruction(built))
    }

    fn require_well_typed(&self, terminator: Terminator<'_, 'ir>, function: Function<'ir>) -> Result<()> {
        let result = function.signature().result().unwrap_or(self.module.void_type());
        match terminator {
            Terminator::Branch(condition, ..) => require_type(condition, self.module.int_type(1)),
            Terminator::Switch(on, _, cases) => {
                on.ty().require(on.ty().kind() == TypeKind::Integer, "an integer type")?;
                let mut seen = FxHashSet::default();
                cases.iter().try_for_each(|&(case, _)| match case.is_a(LLVMIsAConstantInt) {
                    Some(_) if !seen.insert(case) => refuse("build a `switch`", format!("`{case}` has two cases")),
                    Some(_) => require_type(case, on.ty()),
                    None => Err(EditError::NotConstant { value: case.describe() }),
                })
            }
            Terminator::Return(Some(value)) => {
                require_type(value, result.require(result.kind() != TypeKind::Void, "a result type")?)
            }
            Terminator::Return(None) => {
                result.require(result.kind() == TypeKind::Void, "`void`, for a `ret` with no value,").map(drop)
            }
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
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
        self.require_jump_target(old, function)?;
        self.require_jump_target(new, function)?;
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

    /// Adds a phi to `block`, given a value for each predecessor.
    ///
    /// For a value that does not exist yet, give poison and use [`set_operand`](Self::set_operand):
    /// the operands are in the order of `incoming`, repeated where a block has several edges.
    pub fn add_phi(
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
        let mut entries = Vec::new();
        for &(value, from) in incoming {
            self.require_usable(value, block.function())?;
            require_type(value, ty)?;
            let Some(left) = edges.get_mut(&from) else {
                return refuse(format!("add a phi to `{block:?}`"), format!("`{from:?}` does not jump to it"));
            };
            entries.extend(std::iter::repeat_n((value, from), std::mem::take(left)));
        }
        if let Some(from) = block.predecessors().find(|from| edges[from] > 0) {
            return Err(EditError::MissingPhiValue { phi: format!("phi {ty}"), from: from.describe() });
        }
        self.record_operands(entries.iter().map(|entry| entry.0));
        let builder = self.raw_builder();
        // SAFETY: a phi may stand first in any block, before the debug records there.
        let phi = unsafe {
            let first = LLVMGetFirstInstruction(block.raw_block());
            LLVMPositionBuilderBeforeDbgRecords(builder, block.raw_block(), first);
            let phi = LLVMBuildPhi(builder, ty.raw(), UNNAMED);
            LLVMInstructionSetDebugLoc(phi, std::ptr::null_mut());
            Instruction(Value::new(phi))
        };
        for (value, from) in entries {
            add_incoming(phi, value, from);
        }
        Ok(phi)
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
