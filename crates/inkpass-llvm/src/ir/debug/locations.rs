//! Places in the source.

use std::fmt;

use super::fields::MOST_LAYERS;
use super::handles::{File, LocalScope, Location, Subprogram};
use crate::ir::handles::{Instruction, Node};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    safe fn ink_new_location<'ir>(
        scope: LocalScope<'ir>,
        line: u32,
        column: u32,
        inlined_at: Option<Location<'ir>>,
    ) -> Location<'ir>;
    fn ink_merged_location<'ir>(a: Location<'ir>, b: Location<'ir>) -> Option<Location<'ir>>;
}

impl<'ir> Instruction<'ir> {
    /// Where the instruction comes from, if debug information says.
    pub fn debug_location(self) -> Option<Location<'ir>> {
        // SAFETY: an instruction's location is null or a node.
        Location::from_node(unsafe { Node::maybe(self.raw_location()) }?)
    }
}

impl<'ir> LocalScope<'ir> {
    /// A place in this scope. Line 0 is for code that belongs to no line. LLVM drops a column beyond 65535.
    pub fn location(self, line: u32, column: u32) -> Location<'ir> {
        ink_new_location(self, line, column, None)
    }
}

impl<'ir> Location<'ir> {
    /// The line, counted from 1; 0 if the code belongs to none.
    pub fn line(self) -> u32 {
        self.fields().line
    }

    /// The column, counted from 1; 0 if unknown.
    pub fn column(self) -> u32 {
        self.fields().column
    }

    /// The innermost scope. Only broken debug information has none.
    pub fn scope(self) -> Option<LocalScope<'ir>> {
        LocalScope::from_node(self.fields().scope?)
    }

    /// The file.
    pub fn file(self) -> Option<File<'ir>> {
        self.scope()?.file()
    }

    /// The function whose source has this place. After inlining, that is not the one that holds the code.
    pub fn subprogram(self) -> Option<Subprogram<'ir>> {
        self.scope()?.subprogram()
    }

    /// The place of the call that this code was inlined at.
    pub fn inlined_at(self) -> Option<Self> {
        Self::from_node(self.fields().inlined_at?)
    }

    /// This place, and then that of each call that it was inlined through. The last is in the function that holds it.
    pub fn frames(self) -> Snapshot<Self> {
        snapshot(self.linked_frames())
    }

    pub(crate) fn linked_frames(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |frame| frame.inlined_at()).take(MOST_LAYERS)
    }

    /// The subprogram of the function that code with this location belongs in.
    pub(crate) fn home(self) -> Option<Subprogram<'ir>> {
        self.linked_frames().last()?.subprogram()
    }

    /// Another line and column in the same scope, inlined at the same place.
    pub fn moved_to(self, line: u32, column: u32) -> Self {
        self.scope().map_or(self, |scope| ink_new_location(scope, line, column, self.inlined_at()))
    }

    /// The same line, column and scope, inlined at `call` and not where it was.
    pub fn with_inlined_at(self, call: Option<Self>) -> Self {
        self.scope().map_or(self, |scope| ink_new_location(scope, self.line(), self.column(), call))
    }

    /// The place for one instruction that does the work of two: what both have in common. `None` across functions.
    pub fn merged_with(self, other: Self) -> Option<Self> {
        let is_whole = |location: Self| location.linked_frames().all(|frame| frame.subprogram().is_some());
        if self.home() != other.home() || !is_whole(self) || !is_whole(other) {
            return None;
        }
        // SAFETY: each scope of both leads to a subprogram.
        unsafe { ink_merged_location(self, other) }
    }
}

/// `file:line:column`.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file().map(|file| file.name()).unwrap_or_default(), self.line(), self.column())
    }
}
