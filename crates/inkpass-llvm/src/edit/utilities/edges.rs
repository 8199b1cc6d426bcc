//! New blocks on edges, exception handling's included.

use inkwell::llvm_sys::core::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{ends_in, pad_of};
use super::pieces::add_incoming;
use crate::edit::builder::{Builder, UNNAMED};
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Instruction, Opcode, Value};

unsafe extern "C" {
    fn ink_clear_incoming(phi: Instruction<'_>);
    fn ink_move_phi<'ir>(phi: Instruction<'ir>, to: Block<'ir>);
    fn ink_rename_incoming<'ir>(block: Block<'ir>, old: Block<'ir>, new: Block<'ir>);
}

/// Each block that jumps to `block`, once.
pub(super) fn distinct_predecessors(block: Block<'_>) -> Vec<Block<'_>> {
    let mut seen = FxHashSet::default();
    block.predecessors().filter(|&from| seen.insert(from)).collect()
}

/// Whether `block` begins with a pad other than a `landingpad`.
fn is_funclet(block: Block<'_>) -> bool {
    pad_of(block).is_some_and(|pad| pad.opcode() != Opcode::LandingPad)
}

/// The terminator of `from`, if all that it does is to go to `to`.
fn plain_way<'ir>(from: Block<'ir>, to: Block<'ir>) -> Option<Instruction<'ir>> {
    use Opcode::*;
    let last =
        from.terminator().filter(|it| matches!(it.opcode(), Br | Switch | IndirectBr | CleanupRet | CatchRet))?;
    // SAFETY: the instruction is a terminator, and every index is in range.
    let is_plain = unsafe {
        (0..LLVMGetNumSuccessors(last.raw())).all(|index| LLVMGetSuccessor(last.raw(), index) == to.raw_block())
    };
    is_plain.then_some(last)
}

impl<'ir> Editor<'ir> {
    /// Adds a block that the edges from each of `from` to `to` go through, and returns it. It has phis only for values
    /// that differ between those edges.
    ///
    /// If `to` is an exception pad, the new block is one too. A `landingpad` is replaced with a phi of its copies, so
    /// the other predecessors get a new block as well.
    pub fn split_predecessors(&mut self, to: Block<'ir>, from: &[Block<'ir>], name: &str) -> Result<Block<'ir>> {
        self.require_editable(to)?;
        let action = || format!("split edges to `{to:?}`");
        let predecessors: FxHashSet<_> = to.predecessors().collect();
        if let Some(stranger) = from.iter().find(|it| !predecessors.contains(it)) {
            return refuse(action(), format!("`{stranger:?}` does not jump to it"));
        }
        if from.is_empty() {
            return refuse(action(), "none was given");
        }
        if from.iter().any(|&it| ends_in(it, Opcode::IndirectBr)) {
            return refuse(action(), "`indirectbr` jumps to an address, which would still be the old block's");
        }
        let groups = [from.to_vec()];
        if is_funclet(to) && self.cleanup_parents(to, &groups)[0].is_none() {
            return refuse(action(), "it is a `catchswitch`'s handler, or others unwind to it from the same funclet");
        }
        Ok(self.split_groups(to, &groups, name)[0])
    }

    /// A new block for each group, and perhaps one more for a landing pad.
    ///
    /// The groups are disjoint, not empty, and hold predecessors whose edges can be split.
    pub(super) fn split_groups(&mut self, to: Block<'ir>, groups: &[Vec<Block<'ir>>], name: &str) -> Vec<Block<'ir>> {
        let mut groups = groups.to_vec();
        let pad = pad_of(to);
        let landing_pad = pad.filter(|it| it.opcode() == Opcode::LandingPad);
        if landing_pad.is_some() {
            let grouped: FxHashSet<_> = groups.iter().flatten().copied().collect();
            let others: Vec<_> = to.predecessors().filter(|it| !grouped.contains(it)).collect();
            if !others.is_empty() {
                groups.push(others);
            }
        }
        let parents = if is_funclet(to) { self.cleanup_parents(to, &groups) } else { vec![None; groups.len()] };
        let edges = to.uses();
        let (mut middles, mut middle_of) = (Vec::new(), FxHashMap::default());
        for (group, parent) in groups.iter().zip(parents) {
            let middle = self.add_forwarder(group[0], to, pad, parent, name);
            middle_of.extend(group.iter().map(|&from| (from, middle)));
            middles.push(middle);
        }
        for at in edges {
            let Some(last) = at.user.as_instruction().filter(|it| it.is_terminator()) else { continue };
            let Some(middle) = middle_of.get(&last.block()) else { continue };
            // SAFETY: the operand is a block, as is the new one, which is a pad if that was.
            unsafe { LLVMSetOperand(last.raw(), at.index as u32, middle.raw()) };
        }
        for phi in to.phis() {
            self.divide_phi(phi, &middles, &middle_of);
        }
        if let Some(pad) = landing_pad {
            // SAFETY: the phi has the type of the pad, and an entry for each predecessor: they all have a copy.
            unsafe {
                let phi = self.empty_phi(to, pad.ty());
                for &middle in &middles {
                    add_incoming(phi, *pad_of(middle).unwrap_or(pad), middle);
                }
                self.move_uses(*pad, *phi);
            }
            self.bury(pad);
        }
        middles
    }

    /// A block after `from` that only goes on to `to`, and can be reached as that is. If `to` is a funclet's pad,
    /// it is a cleanup within `parent`. It leaves phis to the caller.
    fn add_forwarder(
        &mut self,
        from: Block<'ir>,
        to: Block<'ir>,
        pad: Option<Instruction<'ir>>,
        parent: Option<Value<'ir>>,
        name: &str,
    ) -> Block<'ir> {
        let source = from.terminator();
        // SAFETY: each arm ends the block. A copy of a landing pad uses only constants, and a cleanup within
        // `parent` may unwind to `to`.
        unsafe {
            let middle = self.empty_block(from, name);
            if let Some(parent) = parent {
                let arguments = std::ptr::null_mut();
                let cleanup =
                    self.append_to(middle, pad, |b| LLVMBuildCleanupPad(b, parent.raw(), arguments, 0, UNNAMED));
                self.append_to(middle, source, |b| LLVMBuildCleanupRet(b, cleanup.raw(), to.raw_block()));
                return middle;
            }
            if let Some(pad) = pad {
                let copy = LLVMInstructionClone(pad.raw());
                self.append_to(middle, Some(pad), |b| {
                    LLVMInsertIntoBuilder(b, copy);
                    copy
                });
            }
            self.append_to(middle, source, |b| LLVMBuildBr(b, to.raw_block()));
            middle
        }
    }

    /// Moves the entries of `phi` to the blocks that their edges now lead to.
    fn divide_phi(
        &mut self,
        phi: Instruction<'ir>,
        middles: &[Block<'ir>],
        middle_of: &FxHashMap<Block<'ir>, Block<'ir>>,
    ) {
        let mut moved: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let entries = phi.incoming();
        // SAFETY: each value has the phi's type, and goes to the phi of the block that its edge leads to.
        unsafe {
            ink_clear_incoming(phi);
            for (value, from) in entries {
                match middle_of.get(&from) {
                    Some(&middle) => moved.entry(middle).or_default().push((value, from)),
                    None => add_incoming(phi, value, from),
                }
            }
            for &middle in middles {
                let entries = moved.remove(&middle).unwrap_or_default();
                let mut value = entries.first().map_or(phi.ty().poison(), |entry| entry.0);
                if entries.iter().any(|entry| entry.0 != value) {
                    let joined = self.empty_phi(middle, phi.ty());
                    for (value, from) in entries {
                        add_incoming(joined, value, from);
                    }
                    value = *joined;
                }
                add_incoming(phi, value, middle);
            }
        }
    }

    /// A builder for code that runs just when control goes from `from` to `to`.
    ///
    /// It may split the edge, and others into `to`. So for several edges use [`edge_places`](Self::edge_places).
    pub fn on_edge(&mut self, from: Block<'ir>, to: Block<'ir>) -> Result<Builder<'_, 'ir>> {
        match self.edge_places(&[(from, to)])?[0] {
            Some(place) => self.before(place),
            None => refuse(format!("insert between `{from:?}` and `{to:?}`"), "the edge cannot be told from others"),
        }
    }

    /// For each edge, an instruction such that code [`before`](Self::before) it runs just when that edge is taken.
    ///
    /// Edges are split where they must be, unwinding ones too. There is no place on the edge of an `indirectbr` to a
    /// block that another one leads to, nor on one that unwinds from a `catchswitch`, or from a call in a cleanup
    /// funclet, to where more of that funclet does.
    pub fn edge_places(&mut self, edges: &[(Block<'ir>, Block<'ir>)]) -> Result<Vec<Option<Instruction<'ir>>>> {
        let mut predecessors: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for &(from, to) in edges {
            self.require_editable(to)?;
            if !predecessors.entry(to).or_insert_with(|| to.predecessors().collect()).contains(&from) {
                return refuse(format!("insert between `{from:?}` and `{to:?}`"), "there is no such edge");
            }
        }
        let (mut places, mut targets) = (FxHashMap::default(), Vec::new());
        let mut critical: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(from, to) in edges {
            if places.contains_key(&(from, to)) {
                continue;
            }
            let at_start = || to.first_insertion_point().filter(|_| predecessors[&to].len() == 1);
            let place = plain_way(from, to).or_else(at_start);
            places.insert((from, to), place);
            if place.is_none() {
                targets.extend(Some(to).filter(|to| !critical.contains_key(to)));
                critical.entry(to).or_default().push(from);
            }
        }
        let mut indirect = Vec::new();
        for to in targets {
            let (by_address, direct): (Vec<Block<'ir>>, Vec<_>) =
                critical[&to].iter().partition(|&&from| ends_in(from, Opcode::IndirectBr));
            indirect.extend(by_address.into_iter().map(|from| (from, to)));
            let mut groups: Vec<_> = direct.into_iter().map(|from| vec![from]).collect();
            if is_funclet(to) {
                let mut parents = self.cleanup_parents(to, &groups).into_iter();
                groups.retain(|_| parents.next().flatten().is_some());
            }
            if !groups.is_empty() {
                for (group, middle) in groups.iter().zip(self.split_groups(to, &groups, "edge")) {
                    places.insert((group[0], to), middle.terminator());
                }
            }
        }
        // Last, as this moves terminators to other blocks.
        for (from, to) in indirect {
            places.insert((from, to), self.split_indirect_edge(to)?);
        }
        Ok(edges.iter().map(|edge| places[edge]).collect())
    }

    /// Leaves `to`, whose address is known, to the one `indirectbr` that leads there, and moves its code to a new block.
    fn split_indirect_edge(&mut self, to: Block<'ir>) -> Result<Option<Instruction<'ir>>> {
        let mut jumps = to.users().filter(|user| user.opcode() == Opcode::IndirectBr);
        let (Some(jump), Some(start)) = (jumps.next(), to.first_insertion_point()) else { return Ok(None) };
        if to.is_pad() || jumps.any(|other| other != jump) {
            return Ok(None);
        }
        let rest = self.split_block(start, "target")?;
        // SAFETY: the phis and the direct edges move together, and `to` takes the place of the jump among their entries.
        unsafe {
            for at in to.uses() {
                if at.user.as_instruction().is_some_and(|user| user != jump && user.is_terminator()) {
                    LLVMSetOperand(at.user.raw(), at.index as u32, rest.raw());
                }
            }
            for phi in to.phis().rev() {
                let (entries, mut has_entry) = (phi.incoming(), false);
                ink_clear_incoming(phi);
                for (value, from) in entries {
                    if from != jump.block() || !std::mem::replace(&mut has_entry, true) {
                        add_incoming(phi, value, from);
                    }
                }
                ink_move_phi(phi, rest);
            }
            ink_rename_incoming(rest, jump.block(), to);
        }
        Ok(to.terminator())
    }
}
