//! The tree of passes, with the runs of each place in the pipeline added up.
//!
//! A function pass runs once for each function, so a large module has far too many runs to show one by one.

use std::hash::{BuildHasher, Hash};
use std::time::{Duration, Instant};

use inkpass::{Level, PassEvent};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use crate::bounds::{self, Spent, shortened};
use crate::diff::Diff;
use crate::json::to_json;

pub(crate) type PassId = usize;

/// The most that a pass takes on the page besides its name and diffs.
const PASS_BYTES: usize = 256;

/// One place in the pipeline.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pass {
    name: String,
    pub(crate) is_rust: bool,
    is_group: bool,
    children: Vec<PassId>,
    runs: usize,
    changing_runs: usize,
    nanoseconds: u128,
    /// In instructions, without what the children did.
    pub(crate) growth: isize,
    pub(crate) diffs: Vec<Diff>,
    pub(crate) diffs_left_out: usize,
    /// Whether it changed the module, and nobody looked how.
    pub(crate) is_unprinted: bool,
    #[serde(skip)]
    pub(crate) diff_bytes: usize,
    #[serde(skip)]
    pub(crate) printed: Spent,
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
    level: Level,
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
        self.runs_left_out += usize::from(id.is_none());
        self.discount(since);
        self.running.push(Running {
            id,
            level: pass.level(),
            start: Instant::now(),
            overhead_at_start: self.overhead,
            progress: Progress::default(),
        });
    }

    fn place(&mut self, pass: &PassEvent<'_>) -> Option<PassId> {
        let (parent, progress) = match self.running.last_mut() {
            Some(group) => (Some(group.id?), &mut group.progress),
            None => (None, &mut self.top_progress),
        };
        let name = identity(pass.text());
        let key = (parent, name, progress.count(pass, name));
        if !self.places.contains_key(&key) {
            let (id, name) = (self.passes.len(), shortened(pass.text()));
            self.spent.take(PASS_BYTES + to_json(&name).len(), bounds::PASSES).then_some(())?;
            self.passes.push(Pass { name, is_rust: pass.is_rust(), is_group: pass.is_group(), ..Pass::default() });
            self.places.insert(key, id);
            // Not always last: earlier functions may have skipped it.
            let siblings = parent.map_or(&mut self.top, |parent| &mut self.passes[parent].children);
            let previous = siblings.iter().rposition(|&sibling| Some(sibling) == progress.previous);
            siblings.insert(previous.map_or(0, |at| at + 1), id);
        }
        progress.previous = self.places.get(&key).copied();
        progress.previous
    }

    /// Stops the clock of the current pass, which stays current until [`leave`](Self::leave).
    pub(crate) fn stop(&mut self, changed: bool) {
        let Some(running) = self.running.last() else { return };
        let time = running.start.elapsed().saturating_sub(self.overhead - running.overhead_at_start);
        if let Some(pass) = self.get(running.id) {
            pass.runs += 1;
            pass.changing_runs += usize::from(changed);
            pass.nanoseconds += time.as_nanos();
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

    /// The innermost running pass or group that has the whole module.
    pub(crate) fn current_on_module(&self) -> Option<PassId> {
        self.running.iter().rfind(|running| running.level == Level::Module)?.id
    }

    pub(crate) fn get(&mut self, id: Option<PassId>) -> Option<&mut Pass> {
        self.passes.get_mut(id?)
    }

    /// Every pass, the outermost ones, and the number of runs that found no room.
    pub(crate) fn parts(&self) -> (&[Pass], &[PassId], usize) {
        (&self.passes, &self.top, self.runs_left_out)
    }
}
