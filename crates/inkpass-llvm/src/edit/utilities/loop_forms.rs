//! The forms that loop passes expect.
//!
//! LLVM's `simplifyLoop` also folds phis and blocks away, so only its splitting of edges is done, and here.

use std::ptr::NonNull;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{ends_in, pad_of};
use super::edges::distinct_predecessors;
use crate::analysis::{Loop, Loops};
use crate::changes::Changes;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Function, Opcode};

unsafe extern "C" {
    fn ink_form_lcssa<'ir>(graveyard: NonNull<Graveyard>, function: Function<'ir>, header: Option<Block<'ir>>) -> bool;
}

/// A block, and groups of its predecessors that each need a block of their own.
type Split<'ir> = (Block<'ir>, Vec<Vec<Block<'ir>>>);

fn can_split<'ir>(to: Block<'ir>, from: &[Block<'ir>]) -> bool {
    pad_of(to).is_none_or(|pad| pad.opcode() == Opcode::LandingPad)
        && !from.iter().any(|&it| ends_in(it, Opcode::IndirectBr))
}

fn missing_preheaders<'ir>(_: &Loops<'ir>, chosen: &[Loop<'_, 'ir>]) -> Vec<Split<'ir>> {
    let entries = |it: &Loop<'_, 'ir>| {
        distinct_predecessors(it.header()).into_iter().filter(|&from| !it.contains(from)).collect()
    };
    chosen.iter().filter(|it| it.preheader().is_none()).map(|it| (it.header(), vec![entries(it)])).collect()
}

fn shared_exits<'ir>(loops: &Loops<'ir>, chosen: &[Loop<'_, 'ir>]) -> Vec<Split<'ir>> {
    let headers: FxHashSet<_> = chosen.iter().map(|it| it.header()).collect();
    let (mut splits, mut seen) = (Vec::new(), FxHashSet::default());
    for exit in chosen.iter().flat_map(|it| it.exit_blocks()).filter(|&it| seen.insert(it)) {
        let predecessors = distinct_predecessors(exit);
        let (mut groups, mut group_of) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        for &from in &predecessors {
            let Some(left) = loops.innermost(from).filter(|it| headers.contains(&it.header()) && !it.contains(exit))
            else {
                continue;
            };
            let group = *group_of.entry(left.header()).or_insert_with(|| {
                let is_shared = predecessors.iter().any(|&other| !left.contains(other));
                is_shared.then(|| {
                    groups.push(Vec::new());
                    groups.len() - 1
                })
            });
            if let Some(index) = group {
                groups[index].push(from);
            }
        }
        splits.push((exit, groups));
    }
    splits
}

fn several_latches<'ir>(_: &Loops<'ir>, chosen: &[Loop<'_, 'ir>]) -> Vec<Split<'ir>> {
    let back_edges = |it: &Loop<'_, 'ir>| it.header().predecessors().filter(|&from| it.contains(from)).count();
    chosen.iter().filter(|it| back_edges(it) > 1).map(|it| (it.header(), vec![it.latches()])).collect()
}

impl<'ir> Editor<'ir> {
    /// Gives each loop of `function` a preheader, one back edge, and exit blocks that nothing else leads to.
    ///
    /// As in LLVM, a loop stays without where that would split the edge of an `indirectbr` or to a funclet.
    pub fn simplify_loops(&mut self, function: Function<'ir>) -> Result<()> {
        self.require_editable(function)?;
        self.require_body(function)?;
        self.simplify_nest(function, None)
    }

    /// [`simplify_loops`](Self::simplify_loops), for the loop that has this header and those inside it.
    pub fn simplify_loop(&mut self, header: Block<'ir>) -> Result<()> {
        self.require_header(header)?;
        self.simplify_nest(header.function(), Some(header))
    }

    /// Puts each loop of `function` in LCSSA form: what it computes is used outside only by the phis of its exits.
    pub fn form_lcssa(&mut self, function: Function<'ir>) -> Result<()> {
        self.require_editable(function)?;
        self.close_nest(function, None)
    }

    /// [`form_lcssa`](Self::form_lcssa), for the loop that has this header and those inside it.
    pub fn form_lcssa_of_loop(&mut self, header: Block<'ir>) -> Result<()> {
        self.require_header(header)?;
        self.close_nest(header.function(), Some(header))
    }

    fn require_header(&self, header: Block<'ir>) -> Result<()> {
        self.require_editable(header)?;
        match self.analyses.function::<Loops>(header.function()).with_header(header) {
            Some(_) => Ok(()),
            None => refuse(format!("work on the loop at `{header:?}`"), "the block is no loop's header"),
        }
    }

    fn close_nest(&mut self, function: Function<'ir>, header: Option<Block<'ir>>) -> Result<()> {
        self.require_valid(function)?;
        // Results are dropped ahead of an edit, though only LLVM knows whether this will be one.
        self.analyses.invalidate(Changes::INSTRUCTIONS);
        // SAFETY: the function is valid, and the block a loop's header. The shim keeps what LLVM would free.
        if unsafe { ink_form_lcssa(self.graveyard(), function, header) } {
            self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        }
        Ok(())
    }

    /// No split of one step disturbs another of that step, so the loops are found three times in all.
    fn simplify_nest(&mut self, function: Function<'ir>, header: Option<Block<'ir>>) -> Result<()> {
        for (to, groups) in self.find_splits(function, header, missing_preheaders) {
            self.split_groups(to, &groups, "preheader");
        }
        for (to, groups) in self.find_splits(function, header, shared_exits) {
            self.split_groups(to, &groups, "exit");
        }
        for (to, groups) in self.find_splits(function, header, several_latches) {
            let latch = self.split_groups(to, &groups, "latch")[0];
            // The loop's options belong on its back edge.
            for old in groups[0].iter().filter_map(|it| it.terminator()) {
                let Some(options) = old.metadata("llvm.loop") else { continue };
                self.set_metadata(old, "llvm.loop", None)?;
                self.set_metadata(Self::terminator_of(latch)?, "llvm.loop", Some(options))?;
            }
        }
        Ok(())
    }

    fn find_splits(
        &self,
        function: Function<'ir>,
        header: Option<Block<'ir>>,
        find: fn(&Loops<'ir>, &[Loop<'_, 'ir>]) -> Vec<Split<'ir>>,
    ) -> Vec<Split<'ir>> {
        let loops = self.analyses.function::<Loops>(function);
        let mut chosen = loops.all();
        if let Some(outer) = header.and_then(|header| loops.with_header(header)) {
            chosen.retain(|it| outer.contains(it.header()));
        }
        let mut splits = find(loops, &chosen);
        for (to, groups) in &mut splits {
            groups.retain(|group| !group.is_empty() && can_split(*to, group));
        }
        splits.retain(|(_, groups)| !groups.is_empty());
        splits
    }
}
