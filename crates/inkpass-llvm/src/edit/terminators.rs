//! Building terminators.

use std::ptr::{NonNull, null_mut};

use inkwell::llvm_sys::core::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, UNNAMED, require_pointer};
use super::editor::{Editor, Graveyard, require_unused};
use super::new_call::{Exits, NewCall};
use super::pads::{has_opcode, pad_of, require_no_jumps_to, require_parent, require_personality};
use super::phis::{add_incoming, forget_edges, missing_value, tally, value_from};
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Block, Function, Instruction, Opcode, TypeKind, Value, ValueKind, require_type};

unsafe extern "C" {
    fn ink_inherit_edges<'ir>(graveyard: NonNull<Graveyard>, new: Instruction<'ir>, old: Instruction<'ir>);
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
    /// `indirectbr` to an address, which is that of one of these blocks: see [`Editor::block_address`].
    IndirectJump(Value<'ir>, &'a [Block<'ir>]),
    /// `invoke`: to the first block once the callee returns, and to the second, which has a pad, if it throws.
    Invoke(&'a NewCall<'ir>, Block<'ir>, Block<'ir>),
    /// `callbr` of inline assembly: to the block if it runs to its end, or to one of its labels.
    CallBr(&'a NewCall<'ir>, Block<'ir>, &'a [Block<'ir>]),
    /// `resume`.
    Resume(Value<'ir>),
    /// `catchswitch`, in a block that holds only phis. Its handlers may get their `catchpad`s afterwards.
    CatchSwitch {
        /// The pad that it lies within.
        parent: Option<Value<'ir>>,
        /// The blocks to try, in order.
        handlers: &'a [Block<'ir>],
        /// Where an exception goes that none takes. None for the caller.
        unwind: Option<Block<'ir>>,
    },
    /// `catchret` from this `catchpad` to this block.
    CatchReturn(Value<'ir>, Block<'ir>),
    /// `cleanupret` from this `cleanuppad`, to another pad's block or to the caller.
    CleanupReturn(Value<'ir>, Option<Block<'ir>>),
}

impl<'ir> Terminator<'_, 'ir> {
    /// The blocks that it leads to without unwinding.
    fn jump_targets(self) -> Vec<Block<'ir>> {
        match self {
            Self::Jump(to) | Self::Invoke(_, to, _) | Self::CatchReturn(_, to) => vec![to],
            Self::Branch(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, default, cases) => cases.iter().map(|case| case.1).chain([default]).collect(),
            Self::IndirectJump(_, targets) => targets.to_vec(),
            Self::CallBr(_, normal, labels) => [&[normal], labels].concat(),
            _ => Vec::new(),
        }
    }

    fn targets(self) -> Vec<Block<'ir>> {
        let mut targets = self.jump_targets();
        match self {
            Self::Invoke(_, _, unwind) => targets.push(unwind),
            Self::CatchSwitch { handlers, unwind, .. } => targets.extend(handlers.iter().copied().chain(unwind)),
            Self::CleanupReturn(_, unwind) => targets.extend(unwind),
            _ => {}
        }
        targets
    }

    fn operands(self) -> Vec<Value<'ir>> {
        match self {
            Self::Branch(value, ..) | Self::Switch(value, ..) | Self::IndirectJump(value, _) => vec![value],
            Self::Resume(value) | Self::CatchReturn(value, _) | Self::CleanupReturn(value, _) => vec![value],
            Self::Return(value) | Self::CatchSwitch { parent: value, .. } => value.into_iter().collect(),
            Self::Invoke(call, ..) | Self::CallBr(call, ..) => call.operands(),
            Self::Jump(_) | Self::Unreachable => Vec::new(),
        }
    }

    /// Whether its result can stand for that of `old`.
    fn has_result_like(self, old: Instruction<'ir>) -> bool {
        match self {
            Self::CatchSwitch { .. } => old.opcode() == Opcode::CatchSwitch,
            Self::Invoke(call, ..) | Self::CallBr(call, ..) => call.signature.result() == Some(old.ty()),
            _ => false,
        }
    }

    /// # Safety
    /// The operands have the types that it needs, and its targets are blocks of the builder's function.
    unsafe fn build(self, at: &mut Builder<'_, 'ir>) -> Result<Instruction<'ir>> {
        let or_null = |block: Option<Block<'ir>>| block.map_or(null_mut(), Block::raw_block);
        // SAFETY: the caller's promise. LLVM takes null for `none` and for the caller.
        unsafe {
            let make = |b| match self {
                Self::Jump(to) => LLVMBuildBr(b, to.raw_block()),
                Self::Branch(on, then, otherwise) => {
                    LLVMBuildCondBr(b, on.raw(), then.raw_block(), otherwise.raw_block())
                }
                Self::Switch(on, default, cases) => {
                    let switch = LLVMBuildSwitch(b, on.raw(), default.raw_block(), cases.len() as u32);
                    for (value, to) in cases {
                        LLVMAddCase(switch, value.raw(), to.raw_block());
                    }
                    switch
                }
                Self::IndirectJump(address, targets) => {
                    let jump = LLVMBuildIndirectBr(b, address.raw(), targets.len() as u32);
                    for to in targets {
                        LLVMAddDestination(jump, to.raw_block());
                    }
                    jump
                }
                Self::CatchSwitch { parent, handlers, unwind } => {
                    let parent = parent.map_or(null_mut(), Value::raw);
                    let switch = LLVMBuildCatchSwitch(b, parent, or_null(unwind), handlers.len() as u32, UNNAMED);
                    for handler in handlers {
                        LLVMAddHandler(switch, handler.raw_block());
                    }
                    switch
                }
                Self::Return(Some(value)) => LLVMBuildRet(b, value.raw()),
                Self::Return(None) => LLVMBuildRetVoid(b),
                Self::Resume(value) => LLVMBuildResume(b, value.raw()),
                Self::CatchReturn(pad, to) => LLVMBuildCatchRet(b, pad.raw(), to.raw_block()),
                Self::CleanupReturn(pad, unwind) => LLVMBuildCleanupRet(b, pad.raw(), or_null(unwind)),
                _ => LLVMBuildUnreachable(b),
            };
            match self {
                Self::Invoke(call, normal, unwind) => at.build_call(call, Exits::Invoke(normal, unwind)),
                Self::CallBr(call, normal, labels) => at.build_call(call, Exits::Labels(normal, labels)),
                _ => at.build(&self.operands(), make).map(Instruction),
            }
        }
    }
}

fn require_cases<'ir>(on: Value<'ir>, cases: &[(Value<'ir>, Block<'ir>)]) -> Result<()> {
    on.ty().require(on.ty().kind() == TypeKind::Integer, "an integer type")?;
    let mut seen = FxHashSet::default();
    for &(case, _) in cases {
        if case.as_int().is_none() {
            return Err(EditError::NotConstant { value: case.describe() });
        }
        if !seen.insert(case) {
            return refuse("build a `switch`", format!("`{case}` has two cases"));
        }
        require_type(case, on.ty())?;
    }
    Ok(())
}

/// Checks that an exception can go to `to`. Only an `invoke` can send one to a `landingpad`.
pub(super) fn require_unwind_target(to: Option<Block<'_>>, is_from_invoke: bool) -> Result<()> {
    let Some(to) = to else { return Ok(()) };
    match pad_of(to).map(Instruction::opcode) {
        Some(Opcode::CleanupPad | Opcode::CatchSwitch) => Ok(()),
        Some(Opcode::LandingPad) if is_from_invoke => Ok(()),
        _ => refuse(format!("unwind to `{to:?}`"), "it does not begin with a pad that fits; use `set_pad`"),
    }
}

fn require_catch_switch<'ir>(old: Instruction<'ir>, handlers: &[Block<'ir>]) -> Result<()> {
    let block = old.block();
    if handlers.is_empty() || handlers.contains(&block) || old.previous().is_some_and(|it| it.opcode() != Opcode::Phi) {
        return refuse(
            format!("end `{block:?}` in a `catchswitch`"),
            "it needs a block to itself, and others for handlers",
        );
    }
    if !old.is_pad() {
        require_no_jumps_to(block, None)?;
    }
    for &handler in handlers {
        match pad_of(handler) {
            Some(pad) if pad.opcode() == Opcode::CatchPad => {}
            Some(pad) => return refuse(format!("make `{handler:?}` a handler"), format!("it begins with `{pad}`")),
            None => require_no_jumps_to(handler, Some(block))?,
        }
    }
    require_personality(block.function())
}

fn require_pad(value: Value<'_>, opcode: Opcode) -> Result<()> {
    if has_opcode(value, opcode) {
        Ok(())
    } else {
        refuse(format!("return from `{value:?}`"), format!("it is no {opcode:?}"))
    }
}

impl<'ir> Editor<'ir> {
    pub(super) fn require_jump_target(&self, to: Block<'ir>, function: Function<'ir>) -> Result<()> {
        self.require_usable(to.into(), function)?;
        if function.entry() == Some(to) || to.is_pad() {
            return refuse(format!("jump to `{to:?}`"), "it is the entry block or an exception pad");
        }
        Ok(())
    }

    fn require_well_formed(&self, new: Terminator<'_, 'ir>, old: Instruction<'ir>) -> Result<()> {
        let function = old.function();
        let result = function.signature().result().unwrap_or(self.module.void_type());
        match new {
            Terminator::CatchSwitch { parent, handlers, unwind } => {
                require_parent(parent)?;
                require_unwind_target(unwind, false)?;
                require_catch_switch(old, handlers)
            }
            _ if old.is_pad() => refuse(format!("replace `{old}`"), "its block is reached by unwinding, and needs it"),
            Terminator::Branch(condition, ..) => require_type(condition, self.module.int_type(1)),
            Terminator::Switch(on, _, cases) => require_cases(on, cases),
            Terminator::Return(Some(value)) => {
                require_type(value, result.require(result.kind() != TypeKind::Void, "a result type")?)
            }
            Terminator::Return(None) => {
                result.require(result.kind() == TypeKind::Void, "`void`, for a `ret` with no value,").map(drop)
            }
            Terminator::IndirectJump(address, _) => require_pointer(address),
            Terminator::Invoke(call, _, unwind) => {
                call.require_well_formed().and(require_unwind_target(Some(unwind), true))
            }
            Terminator::CallBr(call, ..) => match call.callee.kind() {
                ValueKind::InlineAsm(_) => call.require_well_formed(),
                ValueKind::Global(it) if it.as_function().is_some_and(Function::is_known_intrinsic) => {
                    call.require_well_formed()
                }
                _ => refuse(format!("build a `callbr` of `{:?}`", call.callee), "it is no inline assembly"),
            },
            Terminator::Resume(_) => require_personality(function),
            Terminator::CatchReturn(pad, _) => require_pad(pad, Opcode::CatchPad),
            Terminator::CleanupReturn(pad, unwind) => {
                require_pad(pad, Opcode::CleanupPad).and(require_unwind_target(unwind, false))
            }
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
    }

    /// Replaces the terminator of `block`, keeping its debug location.
    ///
    /// Phis lose their entries for edges that go. A block with phis can be a target only if it was one before, or
    /// through [`set_terminator_with`](Self::set_terminator_with). If the old terminator's result is in use, the new
    /// one must have a result of that type, and takes its uses and its name.
    pub fn set_terminator(&mut self, block: Block<'ir>, new: Terminator<'_, 'ir>) -> Result<Instruction<'ir>> {
        self.set_terminator_with(block, new, &[])
    }

    /// [`set_terminator`](Self::set_terminator), with the value that each of these phis takes from `block`.
    pub fn set_terminator_with(
        &mut self,
        block: Block<'ir>,
        new: Terminator<'_, 'ir>,
        values: &[(Instruction<'ir>, Value<'ir>)],
    ) -> Result<Instruction<'ir>> {
        self.require_editable(block)?;
        let (old, function) = (Self::terminator_of(block)?, block.function());
        if !new.has_result_like(old) {
            require_unused(old.into())?;
        }
        if new.operands().contains(&old) || values.iter().any(|&(_, value)| value == *old) {
            return refuse(format!("replace `{old}`"), "the new terminator would use its result");
        }
        new.targets().into_iter().try_for_each(|to| self.require_usable(to.into(), function))?;
        self.require_well_formed(new, old)?;
        new.jump_targets().into_iter().try_for_each(|to| self.require_jump_target(to, function))?;

        let given: FxHashMap<_, _> = values.iter().rev().copied().collect();
        let mut outdated: FxHashMap<_, _> = tally(block.successors()).into_iter().collect();
        let mut entries = Vec::new();
        for (to, edges) in tally(new.targets()) {
            if outdated.get(&to) == Some(&edges) && (given.is_empty() || to.phis().all(|phi| !given.contains_key(&phi)))
            {
                outdated.remove(&to);
                continue;
            }
            for phi in to.phis() {
                let value = given.get(&phi).copied().or_else(|| value_from(phi, block));
                let value = value.ok_or_else(|| missing_value(phi, block))?;
                self.require_usable(value, function)?;
                require_type(value, phi.ty())?;
                entries.extend(std::iter::repeat_n((phi, value), edges));
            }
        }
        // SAFETY: the operands and targets were checked above.
        let built = unsafe { self.swap_terminator(old, new) }?;
        for to in outdated.into_keys() {
            forget_edges(&[block], to);
        }
        for (phi, value) in entries {
            add_incoming(phi, if value == *old { *built } else { value }, block);
        }
        Ok(built)
    }

    /// Puts `new` in the place of `old`, and leaves phis to the caller.
    ///
    /// # Safety
    /// The operands of `new` have the types that it needs, and its targets are blocks of the same function.
    pub(super) unsafe fn swap_terminator(
        &mut self,
        old: Instruction<'ir>,
        new: Terminator<'_, 'ir>,
    ) -> Result<Instruction<'ir>> {
        // SAFETY: the caller's promise, and both terminators are live.
        let built = unsafe {
            let built = new.build(&mut Builder::new(self, old))?;
            ink_inherit_edges(self.graveyard(), built, old);
            built
        };
        self.record(Changes::CONTROL_FLOW | Changes::CALLS);
        self.hand_over(old, built)?;
        Ok(built)
    }

    /// The address of `block`, for [`Terminator::IndirectJump`]. LLVM's passes can do less with such a block.
    pub fn block_address(&mut self, block: Block<'ir>) -> Result<Value<'ir>> {
        self.require_editable(block)?;
        self.require_jump_target(block, block.function())?;
        self.record(Changes::all());
        // SAFETY: the block is live, and in this function.
        Ok(unsafe { Value::new(LLVMBlockAddress(block.function().raw(), block.raw_block())) })
    }
}
