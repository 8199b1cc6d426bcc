//! What a report has gathered, on its way from one process to another.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Report;
use crate::calls::CallTrees;
use crate::history::{History, Interest};
use crate::messages::Messages;
use crate::timeline::{Pass, PassId, identity};

/// All that a [`Report`] has seen, from [`Report::into_record`].
///
/// It can be serialized for another process of the same program.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    facts: Facts,
    passes: Vec<Pass>,
    top: Vec<PassId>,
    passes_left_out: usize,
    histories: Vec<History>,
    messages: Messages,
}

/// What a [`Record`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The whole module, before it was divided into units.
    Module,
    /// A unit that was compiled in this run.
    Unit,
    /// A unit that an earlier run compiled.
    CachedUnit,
}

/// What is known about the module as a whole.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(crate) triple: String,
    pub(crate) processor: Option<String>,
    pub(crate) first_size: Option<usize>,
    /// Where its compile units were compiled.
    pub(crate) directories: Vec<String>,
    /// Kept because inlining usually leaves nothing of the clones' trees in the result.
    pub(crate) calls_after_cloning: Option<CallTrees>,
    pub(crate) calls_in_result: Option<CallTrees>,
}

/// What joining the records of units has to remember.
#[derive(Default)]
pub(crate) struct Units {
    /// For each unit, whether it came from the cache.
    pub(crate) are_cached: Vec<bool>,
    /// The functions of the whole module that no unit has gone on with.
    waiting: FxHashMap<String, usize>,
    /// Units have copies of one helper, and say the same about each.
    said: FxHashSet<u64>,
}

impl Report {
    /// For a report in another process to [add](Self::add_record).
    pub fn into_record(self) -> Record {
        let (passes, top, passes_left_out) = self.timeline.parts();
        let (passes, top) = (passes.to_vec(), top.to_vec());
        let (facts, histories, messages) = (self.facts, self.follower.histories, self.messages);
        Record { facts, passes, top, passes_left_out, histories, messages }
    }

    /// Takes in what another report has seen. The module's record comes first, and then those of its units.
    pub fn add_record(&mut self, record: Record, origin: Origin) {
        let Record { facts, passes, top, passes_left_out, histories, messages } = record;
        let is_unit = origin != Origin::Module;
        let group = is_unit.then(|| self.begin_unit(&facts, origin));
        let ids = self.timeline.absorb(group.flatten(), &passes, &top, passes_left_out);
        let renumber = |pass: &mut Option<PassId>| *pass = pass.and_then(|id| *ids.get(id)?);

        for mut history in histories {
            for step in &mut history.steps {
                renumber(&mut step.pass);
            }
            history.unit = self.units.are_cached.len().checked_sub(1);
            self.add_history(history, is_unit);
        }
        let (mut said, mut counts) = (Vec::new(), messages.counts);
        for mut message in messages.list {
            renumber(&mut message.pass);
            counts[message.sort as usize] -= 1;
            if !self.units.said.contains(&identity(&message)) {
                said.push(identity(&message));
                self.messages.add(message, true);
            }
        }
        self.units.said.extend(said);
        for (all, left_out) in self.messages.counts.iter_mut().zip(counts) {
            *all += left_out;
        }
        if is_unit {
            self.facts.processor = self.facts.processor.take().or(facts.processor);
        } else {
            self.facts = facts;
        }
    }

    /// Returns the group that the passes of all units stand in.
    fn begin_unit(&mut self, facts: &Facts, origin: Origin) -> Option<PassId> {
        let whole: usize = match self.units.are_cached.is_empty() {
            true => self.follower.histories.iter().map(|history| history.size).sum(),
            false => 0,
        };
        if let Some(trees) = &mut self.facts.calls_in_result {
            "before the units".clone_into(&mut trees.stage);
        }
        self.units.are_cached.push(origin == Origin::CachedUnit);
        self.timeline.outermost("(dividing)", false, facts.first_size.unwrap_or(0).cast_signed() - whole.cast_signed());
        self.timeline.outermost("units", true, 0)
    }

    fn add_history(&mut self, history: History, is_unit: bool) {
        let histories = &mut self.follower.histories;
        if !is_unit && history.size > 0 {
            self.units.waiting.insert(history.name.clone(), histories.len());
        }
        // A unit numbers its internal functions anew, so a name alone may be another's.
        let earlier = self.units.waiting.get(history.first_name()).copied().filter(|_| is_unit);
        match earlier.filter(|&index| histories[index].size == history.first_size) {
            Some(index) => {
                self.units.waiting.remove(history.first_name());
                histories[index].append(history);
            }
            // One more copy of a helper that nobody has asked about.
            None if is_unit && history.interest == Interest::Ignored => {}
            None => histories.push(history),
        }
    }
}
