//! The tree of passes, with the runs of each place in the pipeline added up.
//!
//! A function pass runs once for each function, so a large module has far too many runs to show one by one.

use std::hash::{BuildHasher, Hash};
use std::time::{Duration, Instant};

use inkpass::{Level, PassEvent};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Spent, shortened};
use crate::json::to_json;

pub(crate) type PassId = usize;

/// The most that a pass takes on the page besides its name.
const PASS_BYTES: usize = 256;

/// One place in the pipeline.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pass {
    name: String,
    /// How many passes of this name come before it in its group.
    repeat: usize,
    pub(crate) is_rust: bool,
    is_group: bool,
    children: Vec<PassId>,
    runs: usize,
    changing_runs: usize,
    nanoseconds: u64,
    /// In instructions, without what the children did.
    growth: isize,
}

/// How far a group has come through its passes. Observers are told a pass's name, but not its place.
#[derive(Default)]
struct Progress {
    /// How often each name has come up for the current function, loop or component.
    seen: FxHashMap<u64, usize>,
    function: u64,
    first_name: Option<u64>,
    previous: Option<PassId>,
}

impl Progress {
    /// How many passes of this name come before this one in the group.
    fn count(&mut self, pass: &PassEvent<'_>, name: u64) -> usize {
        let starts_over = match pass.level() {
            Level::Module => false,
            Level::Function => {
                let function = identity(pass.functions());
                std::mem::replace(&mut self.function, function) != function
            }
            // Loops cannot be told apart, and components change as they go.
            _ => *self.first_name.get_or_insert(name) == name,
        };
        if starts_over {
            self.seen.clear();
        }
        let count = self.seen.entry(name).or_default();
        *count += 1;
        *count - 1
    }
}

struct Running {
    /// None if the page has no room for it.
    id: Option<PassId>,
    start: Instant,
    overhead_at_start: Duration,
    progress: Progress,
}

#[derive(Default)]
pub(crate) struct Timeline {
    passes: Vec<Pass>,
    top: Vec<PassId>,
    top_progress: Progress,
    /// By parent, name and count.
    places: FxHashMap<(Option<PassId>, u64, usize), PassId>,
    running: Vec<Running>,
    overhead: Duration,
    spent: Spent,
    runs_left_out: usize,
}

/// A number that stands for a name or a handle, and can be kept when those cannot.
pub(crate) fn identity(of: impl Hash) -> u64 {
    FxBuildHasher.hash_one(of)
}

impl Timeline {
    pub(crate) fn enter(&mut self, pass: &PassEvent<'_>) {
        let since = Instant::now();
        let id = self.place(pass);
        self.discount(since);
        self.run(id);
    }

    /// Enters a step that stands for whatever changed the module between two pipelines.
    pub(crate) fn enter_gap(&mut self) {
        let id = self.find_or_add(None, self.top_progress.previous, ("(linking)", self.passes.len()), (false, false));
        self.top_progress.previous = id.or(self.top_progress.previous);
        self.run(id);
    }

    fn run(&mut self, id: Option<PassId>) {
        self.runs_left_out += usize::from(id.is_none());
        self.running.push(Running {
            id,
            start: Instant::now(),
            overhead_at_start: self.overhead,
            progress: Progress::default(),
        });
    }

    fn place(&mut self, pass: &PassEvent<'_>) -> Option<PassId> {
        let parent = match self.running.last() {
            Some(group) => Some(group.id?),
            None => None,
        };
        let progress = self.progress();
        let (repeat, previous) = (progress.count(pass, identity(pass.text())), progress.previous);
        let id = self.find_or_add(parent, previous, (pass.text(), repeat), (pass.is_rust(), pass.is_group()))?;
        self.progress().previous = Some(id);
        Some(id)
    }

    fn progress(&mut self) -> &mut Progress {
        self.running.last_mut().map_or(&mut self.top_progress, |group| &mut group.progress)
    }

    /// A new pass goes after `previous`. That is not always last: earlier functions may have skipped it.
    fn find_or_add(
        &mut self,
        parent: Option<PassId>,
        previous: Option<PassId>,
        (name, repeat): (&str, usize),
        (is_rust, is_group): (bool, bool),
    ) -> Option<PassId> {
        let key = (parent, identity(name), repeat);
        if let Some(&known) = self.places.get(&key) {
            return Some(known);
        }
        let (id, name) = (self.passes.len(), shortened(name));
        self.spent.take(PASS_BYTES + to_json(&name).len(), bounds::PASSES).then_some(())?;
        self.passes.push(Pass { name, repeat, is_rust, is_group, ..Pass::default() });
        self.places.insert(key, id);
        let siblings = parent.map_or(&mut self.top, |parent| &mut self.passes[parent].children);
        let previous = siblings.iter().rposition(|&sibling| Some(sibling) == previous);
        siblings.insert(previous.map_or(0, |at| at + 1), id);
        Some(id)
    }

    /// The step of this name at the end of the pipeline, which is no pass of LLVM's manager. It grows by `growth`.
    pub(crate) fn outermost(&mut self, name: &str, is_group: bool, growth: isize) -> Option<PassId> {
        let id = self.find_or_add(None, self.top.last().copied(), (name, 0), (false, is_group))?;
        self.passes[id].growth += growth;
        self.passes[id].runs += 1;
        Some(id)
    }

    pub(crate) fn add_time(&mut self, name: &str, time: Duration) {
        if let Some(id) = self.outermost(name, false, 0) {
            self.passes[id].nanoseconds += time.as_nanos() as u64;
            self.top_progress.previous = Some(id);
        }
    }

    /// Adds the runs of another timeline to those in the same places below `group`. Returns the number of each of its
    /// passes here.
    pub(crate) fn absorb(
        &mut self,
        group: Option<PassId>,
        passes: &[Pass],
        top: &[PassId],
        runs_left_out: usize,
    ) -> Vec<Option<PassId>> {
        self.runs_left_out += runs_left_out;
        if let Some(group) = self.get(group) {
            group.nanoseconds += top.iter().map(|&id| passes[id].nanoseconds).sum::<u64>();
        }
        let (mut ids, mut pending) = (vec![None; passes.len()], vec![(group, top)]);
        while let Some((parent, children)) = pending.pop() {
            let mut previous = None;
            for &child in children {
                let theirs = &passes[child];
                let sort = (theirs.is_rust, theirs.is_group);
                let Some(id) = self.find_or_add(parent, previous, (&theirs.name, theirs.repeat), sort) else {
                    self.runs_left_out += theirs.runs;
                    continue;
                };
                let ours = &mut self.passes[id];
                ours.runs += theirs.runs;
                ours.changing_runs += theirs.changing_runs;
                ours.nanoseconds += theirs.nanoseconds;
                ours.growth += theirs.growth;
                (ids[child], previous) = (Some(id), Some(id));
                pending.push((Some(id), &theirs.children));
            }
        }
        ids
    }

    /// Stops the clock of the current pass, which stays current until [`leave`](Self::leave).
    pub(crate) fn stop(&mut self, changed: bool) {
        let Some(running) = self.running.last() else { return };
        let time = running.start.elapsed().saturating_sub(self.overhead - running.overhead_at_start);
        if let Some(pass) = self.get(running.id) {
            pass.runs += 1;
            pass.changing_runs += usize::from(changed);
            pass.nanoseconds += time.as_nanos() as u64;
        }
    }

    pub(crate) fn leave(&mut self) {
        self.running.pop();
    }

    /// Keeps the time from `since` to now out of every running pass's.
    pub(crate) fn discount(&mut self, since: Instant) {
        self.overhead += since.elapsed();
    }

    pub(crate) fn current(&self) -> Option<PassId> {
        self.running.last()?.id
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Counts instructions that the current pass has added.
    pub(crate) fn grow(&mut self, by: isize) {
        if let Some(pass) = self.get(self.current()) {
            pass.growth += by;
        }
    }

    fn get(&mut self, id: Option<PassId>) -> Option<&mut Pass> {
        self.passes.get_mut(id?)
    }

    /// Every pass, the outermost ones, and the number of runs that found no room.
    pub(crate) fn parts(&self) -> (&[Pass], &[PassId], usize) {
        (&self.passes, &self.top, self.runs_left_out)
    }
}
