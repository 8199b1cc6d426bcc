//! Between stack slots and SSA values.

use std::ptr::NonNull;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{block_of_use, ends_in, require_ordinary};
use crate::changes::Changes;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Instruction, Opcode, Use, Value};

unsafe extern "C" {
    safe fn ink_is_promotable(instruction: Instruction<'_>) -> bool;
    fn ink_promote(graveyard: NonNull<Graveyard>, slots: *const Instruction<'_>, count: usize);
}

impl Instruction<'_> {
    /// Whether it is an `alloca` that is only loaded and stored whole, which
    /// [`Editor::promote_allocas`](crate::edit::Editor::promote_allocas) takes.
    pub fn is_promotable(self) -> bool {
        !self.is_erased() && ink_is_promotable(self)
    }
}

fn require_room(value: Instruction<'_>, block: Block<'_>) -> Result<()> {
    if ends_in(block, Opcode::CatchSwitch) {
        return refuse(format!("demote `{value}`"), "a `catchswitch` leaves no room for a load or store");
    }
    Ok(())
}

impl<'ir> Editor<'ir> {
    /// Replaces [promotable](Instruction::is_promotable) `alloca`s of one function, and their loads and stores, with
    /// SSA values, as `mem2reg` does. Their variables' debug records follow.
    pub fn promote_allocas(&mut self, slots: &[impl Into<Instruction<'ir>> + Copy]) -> Result<()> {
        let mut seen = FxHashSet::default();
        let slots: Vec<Instruction<'ir>> = slots.iter().map(|&it| it.into()).filter(|&it| seen.insert(it)).collect();
        let Some(first) = slots.first() else { return Ok(()) };
        self.require_editable(*first)?;
        for &slot in &slots {
            self.require_usable(*slot, first.function())?;
            if !slot.is_promotable() {
                return refuse(format!("promote `{slot}`"), "it is no `alloca` that is only loaded and stored whole");
            }
        }
        self.require_valid(first.function())?;
        self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        // SAFETY: the slots were checked above. The shim keeps what LLVM would free.
        unsafe { ink_promote(self.graveyard(), slots.as_ptr(), slots.len()) };
        Ok(())
    }

    /// Stores the result of `instruction` in a new stack slot, which is returned, and makes each user load it.
    /// Edges can then change with no regard for dominance. An `invoke` gets a new block to continue in, for the store.
    pub fn demote_value(&mut self, instruction: impl Into<Instruction<'ir>>) -> Result<Value<'ir>> {
        self.demote_uses(instruction.into(), |_| true)
    }

    pub(super) fn demote_uses(
        &mut self,
        value: Instruction<'ir>,
        is_chosen: impl Fn(Use<'ir>) -> bool,
    ) -> Result<Value<'ir>> {
        self.require_editable(value)?;
        require_ordinary(*value)?;
        require_room(value, value.block())?;
        if !value.is_terminator() {
            self.after(value)?;
        }
        for at in value.uses().filter(|&at| is_chosen(at)) {
            block_of_use(at).map_or(Ok(()), |block| require_room(value, block))?;
            if at.user.as_instruction().is_some_and(Instruction::is_pad) {
                return refuse(format!("demote `{value}`"), "no load can come before the exception pad that uses it");
            }
        }
        let mut continuations = Vec::new();
        if value.is_terminator() {
            let mut seen = FxHashSet::default();
            for to in value.block().successors().filter(|&to| !to.is_pad() && seen.insert(to)) {
                continuations.extend(self.split_groups(to, &[vec![value.block()]], "edge"));
            }
        }
        self.drop_lifetime_markers(*value);
        let slot = self.at_entry(value.function())?.alloca(value.ty())?;
        // A phi must have one value for all the edges from a block.
        let mut loads = FxHashMap::default();
        for at in value.uses().filter(|&at| is_chosen(at)) {
            let (Some(user), Some(block)) = (at.user.as_instruction(), block_of_use(at)) else { continue };
            let place = if user.opcode() == Opcode::Phi { Self::terminator_of(block)? } else { user };
            let load = match loads.get(&place) {
                Some(&load) => load,
                None => self.before(place)?.load(value.ty(), slot)?,
            };
            loads.insert(place, load);
            self.set_operand(user, at.index, load)?;
        }
        if !value.is_terminator() {
            self.after(value)?.store(*value, slot)?;
        }
        for block in continuations {
            self.at_start(block)?.store(*value, slot)?;
        }
        Ok(slot)
    }

    /// Replaces `phi` with a load from a new stack slot, which is returned, and which each predecessor stores to.
    pub fn demote_phi(&mut self, phi: impl Into<Instruction<'ir>>) -> Result<Value<'ir>> {
        let phi = phi.into();
        self.require_editable(phi)?;
        if phi.opcode() != Opcode::Phi {
            return refuse(format!("demote `{phi}`"), "it is no phi; use `demote_value`");
        }
        require_ordinary(*phi)?;
        require_room(phi, phi.block())?;
        self.after(phi)?;
        let mut late = Vec::new();
        for (value, from) in phi.incoming() {
            require_room(phi, from)?;
            self.require_operand(value, phi.function())?;
            // The result of a terminator exists only on the edge.
            if from.terminator().is_some_and(|last| *last == value) && !late.contains(&vec![from]) {
                late.push(vec![from]);
            }
        }
        if phi.users().any(|user| user.is_pad() && user.block() == phi.block())
            || (phi.block().is_pad() && !late.is_empty())
        {
            return refuse(format!("demote `{phi}`"), "no load or store can come before its block's exception pad");
        }
        if !late.is_empty() {
            self.split_groups(phi.block(), &late, "edge");
        }
        let slot = self.at_entry(phi.function())?.alloca(phi.ty())?;
        let mut seen = FxHashSet::default();
        for (value, from) in phi.incoming().filter(|&(_, from)| seen.insert(from)) {
            self.at_end(from)?.store(value, slot)?;
        }
        let load = self.after(phi)?.load(phi.ty(), slot)?;
        self.replace(phi, load)?;
        Ok(slot)
    }
}
