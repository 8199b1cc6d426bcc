//! How often a loop goes round, and what counts its iterations.

use super::questions::ScalarEvolution;
use super::scev::{Recurrence, Scev};
use super::session::{Raw, RawLoop};
use crate::analysis::subject::Opaque;
use crate::enums::CountClass;
use crate::ir::{Block, Instruction};

unsafe extern "C" {
    fn ink_scev_backedges(evolution: Opaque, of: RawLoop, exiting: Option<Block<'_>>, class: CountClass)
    -> Option<Raw>;
    fn ink_scev_trip_multiple(evolution: Opaque, of: RawLoop) -> u32;
}

impl<'ir> ScalarEvolution<'ir> {
    fn backedges(&self, header: Block<'ir>, exiting: Option<Block<'ir>>, class: CountClass) -> Option<Scev<'ir>> {
        let session = self.session()?;
        // SAFETY: the loop is current, and LLVM only looks for the block among its exits.
        session.export(unsafe { ink_scev_backedges(session.evolution, session.loop_at(header)?, exiting, class) }?)
    }

    /// How many times the loop jumps back to its header, which runs once more than that. It is unsigned.
    ///
    /// Like every count here, it leaves out that a call in the loop may unwind or never return.
    pub fn backedge_count(&self, header: Block<'ir>) -> Option<Scev<'ir>> {
        self.backedges(header, None, CountClass::Exact)
    }

    /// A bound on [`backedge_count`](Self::backedge_count), which a loop with an unpredictable exit may have too.
    pub fn max_backedge_count(&self, header: Block<'ir>) -> Option<Scev<'ir>> {
        self.backedges(header, None, CountClass::SymbolicMaximum)
    }

    /// How many times the loop jumps back before it is left from `exiting`, if no other exit comes first.
    pub fn exit_count(&self, header: Block<'ir>, exiting: Block<'ir>) -> Option<Scev<'ir>> {
        self.backedges(header, Some(exiting), CountClass::Exact)
    }

    /// How many times the header runs each time that the loop is entered, if that is a constant.
    pub fn trip_count(&self, header: Block<'ir>) -> Option<u64> {
        let count = self.unsigned_range(&self.backedge_count(header)?).filter(|range| range.start() == range.end())?;
        u64::try_from(count.end()).ok()?.checked_add(1)
    }

    /// The most times that the header runs each time that the loop is entered.
    pub fn max_trip_count(&self, header: Block<'ir>) -> Option<u64> {
        // Either may be the tighter.
        let constant = self.backedges(header, None, CountClass::ConstantMaximum);
        let guarded = self.max_backedge_count(header).and_then(|count| self.with_guards(&count, header));
        let bounds = constant.into_iter().chain(guarded).filter_map(|count| self.unsigned_range(&count));
        u64::try_from(bounds.map(|range| range.into_inner().1).min()?).ok()?.checked_add(1)
    }

    /// A number that divides the trip count: at least 1.
    pub fn trip_multiple(&self, header: Block<'ir>) -> Option<u32> {
        let session = self.session()?;
        // SAFETY: the loop is current.
        Some(unsafe { ink_scev_trip_multiple(session.evolution, session.loop_at(header)?) })
    }

    /// The phis of `header` to which each iteration of its loop adds the same, with their starts and steps.
    pub fn induction_variables(&self, header: Block<'ir>) -> Vec<(Instruction<'ir>, Recurrence<'ir>)> {
        let mut found = Vec::new();
        for phi in header.phis() {
            if let Some(recurrence) = self.of(phi).as_ref().and_then(Scev::as_recurrence)
                && recurrence.header == header
                && recurrence.is_affine()
            {
                found.push((phi, recurrence.clone()));
            }
        }
        found
    }
}
