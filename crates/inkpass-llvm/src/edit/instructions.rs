//! Changing instructions that exist.

use std::ptr::NonNull;

use inkwell::llvm_sys::LLVMTailCallKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;

use super::builder::{require_arguments, require_pointer};
use super::calls::{has_no_address, require_bundles, require_call_operand, require_callable};
use super::editor::{Editor, Graveyard, require_unused};
use super::places::require_open_before;
use super::terminators::Terminator;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::operations::require_gep;
use crate::ir::{Call, Flags, Function, Instruction, Kind, Opcode, Tail, Type, Value, require_type};

unsafe extern "C" {
    fn ink_bury_instruction(graveyard: NonNull<Graveyard>, instruction: Instruction<'_>);
    fn ink_set_flags(instruction: Instruction<'_>, flags: u32);
    fn ink_set_operand<'ir>(user: Instruction<'ir>, index: u32, value: Value<'ir>);
    fn ink_move_before<'ir>(instruction: Instruction<'ir>, anchor: Instruction<'ir>);
    fn ink_recreate_call<'ir>(
        old: Call<'ir>,
        signature: Type<'ir>,
        callee: Value<'ir>,
        arguments: *const Value<'ir>,
        sources: *const i32,
        count: usize,
    ) -> Call<'ir>;
}

/// Checks what LLVM assumes of operand `index` of `user` beyond its type, which `old` and `new` share.
fn require_fit<'ir>(user: Instruction<'ir>, index: usize, old: Value<'ir>, new: Value<'ir>) -> Result<()> {
    let fail = |reason| refuse(format!("make `{new:?}` operand {index} of `{user}`"), reason);
    let pad_kind = |value: Value<'ir>| value.as_instruction().filter(|it| it.is_pad()).map(Instruction::opcode);
    let is_funclet = |value| matches!(pad_kind(value), Some(Opcode::CatchPad | Opcode::CleanupPad));
    match user.opcode() {
        Opcode::Switch if index > 0 => fail("cases change through `set_terminator`"),
        Opcode::LandingPad if !new.is_constant() => fail("a clause is a constant"),
        Opcode::CleanupPad | Opcode::CatchSwitch if is_funclet(old) || old.is_a(LLVMIsAConstantTokenNone).is_some() => {
            let is_parent = is_funclet(new) || new.is_a(LLVMIsAConstantTokenNone).is_some();
            if is_parent { Ok(()) } else { fail("a pad lies within another, or within `none`") }
        }
        Opcode::Call | Opcode::Invoke | Opcode::CallBr if is_funclet(old) && is_funclet(new) => Ok(()),
        _ if pad_kind(old).is_some_and(|kind| kind != Opcode::LandingPad && Some(kind) != pad_kind(new)) => {
            fail("it needs an exception pad of the same kind")
        }
        Opcode::CallBr if index + 1 == user.operand_count() => fail("its labels belong to its assembly"),
        _ => user.as_call().map_or(Ok(()), |call| require_call_operand(call, index, new)),
    }
}

impl<'ir> Editor<'ir> {
    /// Takes an unused instruction out of its block, with no checks.
    pub(crate) fn bury(&mut self, instruction: Instruction<'ir>) {
        self.record_operands(instruction.operands());
        if instruction.as_call().is_some() {
            self.record(Changes::CALLS);
        }
        // SAFETY: the instruction is live, and the graveyard keeps it so until the pass ends.
        unsafe { ink_bury_instruction(self.graveyard(), instruction) }
    }

    /// Erases `old`, giving its uses and its name to `new` if that has its type. Otherwise it must be unused.
    pub(super) fn hand_over(&mut self, old: Instruction<'ir>, new: Instruction<'ir>) -> Result<()> {
        let (name, is_alike) = (old.name_bytes(), old.ty() == new.ty());
        if is_alike {
            // SAFETY: both are instructions of one type.
            unsafe { self.move_uses(*old, *new) };
        }
        self.bury(old);
        if is_alike && !name.is_empty() { self.rename(new, name) } else { Ok(()) }
    }

    fn require_movable(&self, instruction: Instruction<'ir>, action: &str) -> Result<()> {
        self.require_editable(instruction)?;
        if instruction.is_terminator() {
            return refuse(format!("{action} `{instruction}`"), "it ends its block; use `set_terminator`");
        }
        if instruction.is_pad() {
            return refuse(format!("{action} `{instruction}`"), "its block is reached by unwinding, and needs it");
        }
        Ok(())
    }

    /// Erases an instruction whose result is unused. A debug record of it is salvaged where LLVM can.
    ///
    /// An `invoke` becomes a jump to its normal destination.
    pub fn erase(&mut self, instruction: impl Into<Instruction<'ir>>) -> Result<()> {
        let instruction = instruction.into();
        if instruction.opcode() == Opcode::Invoke
            && let Some(normal) = instruction.block().successors().next()
        {
            self.require_editable(instruction)?;
            return self.set_terminator(instruction.block(), Terminator::Jump(normal)).map(drop);
        }
        self.require_movable(instruction, "erase")?;
        require_unused(instruction.into())?;
        self.bury(instruction);
        Ok(())
    }

    /// Makes every use of the instruction or parameter `old`, debug records too, a use of `new`.
    pub fn replace_uses(&mut self, old: impl Into<Value<'ir>>, new: impl Into<Value<'ir>>) -> Result<()> {
        let (old, new) = (old.into(), new.into());
        let Some(function) = old.owner().filter(|_| old.as_block().is_none()) else {
            return refuse(format!("replace `{old:?}`"), "it is no instruction or parameter; use `set_operand`");
        };
        self.require_editable(old)?;
        self.require_usable(new, function)?;
        require_type(new, old.ty())?;
        if old == new {
            return Ok(());
        }
        let uses_old = |it: Instruction<'ir>| it.opcode() != Opcode::Phi && it.operands().any(|used| used == old);
        // Unreachable code may use itself already.
        if new.as_instruction().is_some_and(uses_old) && !old.as_instruction().is_some_and(uses_old) {
            return refuse(format!("replace `{old:?}` with `{new:?}`"), "it would use itself; use `set_operand`");
        }
        // These are the only replacements that suit one place for their type and not another.
        if has_no_address(new) || old.as_instruction().is_some_and(Instruction::is_pad) {
            for at in old.uses() {
                at.user.as_instruction().map_or(Ok(()), |user| require_fit(user, at.index, old, new))?;
            }
        }
        self.record_replacement(old, new);
        // SAFETY: both values are live and have one type.
        unsafe { self.move_uses(old, new) };
        Ok(())
    }

    /// Replaces the uses of `old` with `new`, and erases it. An unnamed instruction `new` takes its name.
    pub fn replace(&mut self, old: impl Into<Instruction<'ir>>, new: impl Into<Value<'ir>>) -> Result<()> {
        let (old, new) = (old.into(), new.into());
        if old.opcode() != Opcode::Invoke {
            self.require_movable(old, "replace")?;
        }
        if new == *old {
            return Ok(());
        }
        self.replace_uses(old, new)?;
        let name = old.name_bytes();
        self.erase(old)?;
        if !name.is_empty() && new.as_instruction().is_some() && new.name_bytes().is_empty() {
            self.rename(new, name)?;
        }
        Ok(())
    }

    /// Sets one operand to a value of the same type. Edges change through [`redirect_edge`](Self::redirect_edge).
    pub fn set_operand(
        &mut self,
        user: impl Into<Instruction<'ir>>,
        index: usize,
        value: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let (user, value) = (user.into(), value.into());
        self.require_editable(user)?;
        self.require_usable(value, user.function())?;
        let Some(old) = user.operand(index).filter(|old| old.as_block().is_none()) else {
            return refuse(format!("set operand {index} of `{user}`"), "it has no such value operand");
        };
        require_type(value, old.ty())?;
        self.require_operand(value, user.function())?;
        require_fit(user, index, old, value)?;
        if let Kind::Gep(gep) = user.kind()
            && index > 1
        {
            let mut indices: Vec<_> = gep.indices().collect();
            indices[index - 1] = value;
            require_gep(gep.source_type(), gep.pointer(), &indices)?;
        }
        self.record_replacement(old, value);
        // SAFETY: the index is in range and the type stays, and a `getelementptr`'s indices were checked above.
        unsafe { ink_set_operand(user, index as u32, value) };
        Ok(())
    }

    /// Moves `instruction`, with its debug location, to just before `anchor` in the same function.
    ///
    /// In another block it loses metadata and attributes, such as `!noundef`, that held only where it was. A phi
    /// can move only among the phis of its block.
    pub fn move_before(
        &mut self,
        instruction: impl Into<Instruction<'ir>>,
        anchor: impl Into<Instruction<'ir>>,
    ) -> Result<()> {
        let (instruction, anchor) = (instruction.into(), anchor.into());
        self.require_movable(instruction, "move")?;
        self.require_usable(anchor.into(), instruction.function())?;
        let [moves_phi, is_before_phi] = [instruction, anchor].map(|it| it.opcode() == Opcode::Phi);
        let reorders_phis = moves_phi && is_before_phi && instruction.block() == anchor.block();
        if !reorders_phis && (moves_phi || is_before_phi || anchor.is_pad()) {
            return refuse(format!("move `{instruction}` before `{anchor}`"), "phis and exception pads stay first");
        }
        if instruction != anchor && instruction.next() != Some(anchor) {
            require_open_before(anchor, || format!("move `{instruction}` before `{anchor}`"))?;
        }
        if instruction != anchor {
            self.note_placed(instruction.into(), anchor.function());
            self.record(Changes::INSTRUCTIONS);
            // SAFETY: both are live and in one function.
            unsafe { ink_move_before(instruction, anchor) };
        }
        Ok(())
    }

    /// Sets the flags of `instruction`. Those that do not fit its opcode are ignored.
    pub fn set_flags(&mut self, instruction: impl Into<Instruction<'ir>>, flags: Flags) -> Result<()> {
        let instruction = instruction.into();
        self.require_editable(instruction)?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction is live.
        unsafe { ink_set_flags(instruction, flags.bits()) };
        Ok(())
    }

    /// Gives `instruction` the debug location of `source`, which is in the same function.
    pub fn copy_location(
        &mut self,
        instruction: impl Into<Instruction<'ir>>,
        source: impl Into<Instruction<'ir>>,
    ) -> Result<()> {
        let (instruction, source) = (instruction.into(), source.into());
        self.require_editable(instruction)?;
        self.require_usable(source.into(), instruction.function())?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the location is null or belongs to this function.
        unsafe { LLVMInstructionSetDebugLoc(instruction.raw(), source.raw_location()) };
        Ok(())
    }

    /// Sets the tail marker of a `call`.
    pub fn set_tail(&mut self, call: Call<'ir>, tail: Tail) -> Result<()> {
        self.require_editable(call)?;
        if call.opcode() != Opcode::Call {
            return refuse(format!("mark `{call}`"), "only a `call` has a tail marker");
        }
        let kind = match tail {
            Tail::None => LLVMTailCallKind::LLVMTailCallKindNone,
            Tail::Tail => LLVMTailCallKind::LLVMTailCallKindTail,
            Tail::Must => LLVMTailCallKind::LLVMTailCallKindMustTail,
            Tail::Never => LLVMTailCallKind::LLVMTailCallKindNoTail,
        };
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction is a `call`.
        unsafe { LLVMSetTailCallKind(call.raw(), kind) };
        Ok(())
    }

    /// Replaces `call` with a call of `callee` that passes `extra` after the fixed arguments.
    ///
    /// The new call keeps the attributes, tail marker, fast-math flags, operand bundles, metadata and
    /// name. The extra arguments have no attributes. A callee of another calling convention brings its own.
    pub fn redirect_call(
        &mut self,
        call: Call<'ir>,
        callee: impl Into<Value<'ir>>,
        extra: &[Value<'ir>],
    ) -> Result<Call<'ir>> {
        let fixed = call.signature().members().len();
        if extra.contains(&call.into()) {
            return refuse(format!("redirect `{call}`"), "it would be its own argument");
        }
        let mut arguments: Vec<_> = call.arguments().zip((0..).map(Some)).collect();
        arguments.splice(fixed..fixed, extra.iter().map(|&value| (value, None)));
        let before = call.callee().map(Function::calling_convention);
        let new = self.recreate_call(call, callee.into(), &arguments, fixed + extra.len())?;
        if let Some(convention) = new.callee().map(Function::calling_convention).filter(|&it| Some(it) != before) {
            // SAFETY: the value is a call. With the old convention, LLVM would take it for unreachable.
            unsafe { LLVMSetInstructionCallConv(new.raw(), convention) };
        }
        Ok(new)
    }

    /// Each argument comes with the index of the old one whose attributes it takes.
    pub(crate) fn recreate_call(
        &mut self,
        call: Call<'ir>,
        callee: Value<'ir>,
        arguments: &[(Value<'ir>, Option<usize>)],
        fixed: usize,
    ) -> Result<Call<'ir>> {
        self.require_editable(call)?;
        require_pointer(callee)?;
        let values: Vec<_> = arguments.iter().map(|&(value, _)| value).collect();
        let sources: Vec<_> = arguments.iter().map(|(_, source)| source.map_or(-1, |index| index as i32)).collect();
        values.iter().chain([&callee]).try_for_each(|&value| self.require_operand(value, call.function()))?;
        let types: Vec<_> = values.iter().take(fixed).map(|value| value.ty()).collect();
        let signature = call.ty().signature(&types, call.signature().is_variadic());
        if let Some(function) = callee.as_function().filter(|function| function.signature() != signature) {
            require_arguments(function.signature(), &values)?;
            let reason = format!("it is a `{}` and the call needs a `{signature}`", function.signature());
            return refuse(format!("redirect a call to `{}`", function.name()), reason);
        }
        require_callable(callee, signature, &values)?;
        require_bundles(callee, &call.bundles())?;
        // SAFETY: the signature is made from the arguments, and each source is an old argument or -1.
        let new = unsafe {
            let new = ink_recreate_call(call, signature, callee, values.as_ptr(), sources.as_ptr(), values.len());
            self.move_uses(call.into(), new.into());
            new
        };
        self.note_placed(new.into(), new.function());
        self.bury(call.into());
        Ok(new)
    }
}
