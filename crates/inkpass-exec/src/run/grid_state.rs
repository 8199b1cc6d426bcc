//! The state of a launch.

use super::races::{Moment, Races};
use crate::device::{Exchange, WorkItem};
use crate::program::code::{CallSite, SymbolId};
use crate::value::{ObjectId, Scalar};

#[derive(Default)]
pub(super) struct Grid<'p> {
    /// The one that is running.
    pub(super) item: WorkItem,
    pub(super) now: Moment,
    /// Set if it has stopped for others.
    pub(super) wait: Option<Wait<'p>>,
    /// None where a race does not matter: any order of the second version's work-items is one that it may have.
    pub(super) races: Option<Races>,
    /// For each turn, the first object that was made in it, and whose turn it was.
    pub(super) turns: Vec<(ObjectId, (u16, u16))>,
    /// What each builtin that gives a pointer points to.
    pub(super) tables: Vec<(SymbolId, ObjectId)>,
}

/// A call at which a work-item waits.
pub(super) struct Wait<'p> {
    pub(super) site: &'p CallSite,
    pub(super) callee: SymbolId,
    pub(super) arguments: Vec<Scalar>,
    /// None at a barrier for the group.
    pub(super) sub_group: Option<(Option<u64>, Exchange)>,
}

/// The order in which work-items have done what others can tell the order of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Order {
    /// Whether a work-item has waited, so that they did not simply run one after another.
    pub(super) has_waited: bool,
    /// A hash of all turns.
    pub(super) turns: u64,
    /// A hash of who made the atomic operations, and the last that made one.
    pub(super) atomics: (u64, Option<(u16, u16)>),
}

impl Order {
    /// Whether the order, which is a choice, may be why two runs differ.
    pub(crate) fn may_explain(self, other: Self, has_outside_calls: bool) -> bool {
        (self.has_waited || other.has_waited)
            && (self.atomics != other.atomics || (has_outside_calls && self.turns != other.turns))
    }
}

impl Grid<'_> {
    /// Whether an object on the stack is the running work-item's.
    pub(super) fn owns(&self, id: ObjectId) -> bool {
        let turn = self.turns[..self.turns.partition_point(|it| it.0 <= id)].last();
        turn.is_some_and(|it| it.1 == (self.now.group, self.now.item)) && self.tables.iter().all(|it| it.1 != id)
    }
}
