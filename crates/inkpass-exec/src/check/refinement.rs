//! Whether what the second version did is something that the first may do.

use std::rc::Rc;

use inkpass_llvm::ir::Location;
use rustc_hash::FxHashSet;

use super::describe;
use crate::program::shape::Shape;
use crate::run::input::{Input, Wish};
use crate::run::machine::{Ending, Event, Trace};
use crate::run::memory::{Home, Memory};
use crate::run::page::{self, Byte, PAGE, Page};
use crate::run::version::Pair;
use crate::value::{FIRST_LOCAL, Lane, ObjectId, Result, Scalar};

/// The first thing that the two versions do differently.
pub(super) struct Mismatch {
    pub(super) before: String,
    pub(super) after: String,
    pub(super) location: Option<Location>,
}

pub(super) struct Runs<'a, 'p> {
    pair: Pair<'p>,
    input: &'a mut Input,
    before: &'a mut Trace<'p>,
    after: &'a mut Trace<'p>,
    /// The objects on the heap that a result leads to, in each version.
    heap: Vec<(ObjectId, ObjectId)>,
}

type Snapshot = [(ObjectId, u64, Rc<Page>)];

impl<'a, 'p> Runs<'a, 'p> {
    pub(super) fn new(
        pair: Pair<'p>,
        input: &'a mut Input,
        before: &'a mut Trace<'p>,
        after: &'a mut Trace<'p>,
    ) -> Self {
        Self { pair, input, before, after, heap: Vec::new() }
    }

    fn refines(&mut self, lane: Lane, old: Scalar, new: Scalar) -> bool {
        if old.is_poison {
            return true;
        }
        if old.object < FIRST_LOCAL {
            return !new.is_poison && ((old.bits ^ new.bits) | new.unknown) & !old.unknown & lane.mask() == 0;
        }
        let was = self.before.memory.object(old.object);
        let id = if new.object == 0 { self.after.memory.local_at(new.bits).unwrap_or(0) } else { new.object };
        let is = (id != 0).then(|| self.after.memory.object(id));
        let is_as_far =
            is.is_some_and(|is| new.bits.wrapping_sub(is.base.into()) == old.bits.wrapping_sub(was.base.into()));
        // A pass may put a local object elsewhere, or pass another with the same contents in its place.
        match (was.home, is.map(|it| it.home)) {
            _ if !was.is_live || !was.reaches(old.bits) => true,
            (Home::Global(symbol), now) if self.has_identity(symbol.id) => {
                is_as_far && matches!(now, Some(Home::Global(it)) if it.id == symbol.id)
            }
            (Home::Heap, Some(Home::Heap)) => {
                self.heap.push((old.object, id));
                is_as_far
            }
            _ => new.is_known() && new.bits != 0,
        }
    }

    /// Whether nothing can stand for this function or variable but itself.
    fn has_identity(&self, id: u64) -> bool {
        let is_function = self.pair.both(id).filter(|it| it.routine().is_some()).count() == 2;
        self.pair.is_shared_state(id) || (is_function && !self.pair.is_whole_module)
    }

    /// The first offset at which `new` does not refine `old`, and the two values there.
    fn compare_bytes(&mut self, old: &[Byte], new: &[Byte]) -> Result<Option<(usize, Lane, Scalar, Scalar)>> {
        let (count, mut at) = (old.len().min(new.len()), 0);
        while at < count {
            // LLVM does not yet tell `undef` in memory from poison there.
            let is_open = matches!(old[at], Byte::Poison | Byte::Data { unknown: u8::MAX, .. });
            if is_open || (old[at] == new[at] && !matches!(old[at], Byte::Address { object: FIRST_LOCAL.., .. })) {
                at += 1;
                continue;
            }
            let mut firsts = [old[at], new[at]];
            for byte in firsts.chunks_mut(1) {
                self.input.settle(byte, Lane::Int(8), Wish::default())?;
            }
            let lane = match firsts[0] {
                Byte::Address { index: 0, length, .. } if at + usize::from(length) <= count => {
                    Lane::Pointer(8 * u32::from(length))
                }
                _ => Lane::Int(8),
            };
            let mut read = |bytes: &[Byte], hides: bool| {
                let mut bytes = bytes[at..at + lane.bytes()].to_vec();
                self.input
                    .settle(&mut bytes, lane, Wish::default())
                    .map(|()| page::join(&bytes, |it| hides && it >= FIRST_LOCAL))
            };
            let (was, is) = (read(old, true)?, read(new, false)?);
            if was.unknown != lane.mask() && !self.refines(lane, was, is) {
                return Ok(Some((at, lane, was, is)));
            }
            at += lane.bytes();
        }
        Ok(None)
    }

    /// The same object in the other version, if it is one that the world outside can see.
    fn counterpart(&mut self, id: ObjectId, is_old: bool, is_at_call: bool) -> Result<Option<ObjectId>> {
        let (from, to): (&Memory<'p>, _) = if is_old {
            (&self.before.memory, &mut self.after.memory)
        } else {
            (&self.after.memory, &mut self.before.memory)
        };
        match from.object(id).home {
            Home::Input => Ok(Some(id).filter(|_| !is_at_call || !self.input.sources[id as usize].is_exclusive)),
            Home::Global(it) if self.pair.is_shared_state(it.id) && !(is_at_call && it.is_local) => {
                to.global(it.id, self.input).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Compares what each version has written: all of it, or the pages that a callee was shown.
    fn compare_memory(
        &mut self,
        shown: Option<(&Snapshot, &Snapshot)>,
        dead: &[ObjectId],
        when: &str,
    ) -> Result<Option<Mismatch>> {
        let mut pages = Vec::new();
        for is_old in [true, false] {
            let written = match shown {
                Some((old, new)) => if is_old { old } else { new }.iter().map(|it| (it.0, it.1)).collect(),
                None if is_old => self.before.memory.written.clone(),
                None => self.after.memory.written.clone(),
            };
            for (id, page) in written {
                if let Some(other) = self.counterpart(id, is_old, shown.is_some())? {
                    pages.push(if is_old { (id, other, page) } else { (other, id, page) });
                }
            }
        }
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        loop {
            for (old, new) in std::mem::take(&mut self.heap)
                .into_iter()
                .filter(|&it| shown.is_none() && seen.insert((it.0, u64::MAX)))
                .collect::<Vec<_>>()
            {
                pages.extend(self.before.memory.written.iter().filter(|it| it.0 == old).map(|it| (old, new, it.1)));
            }
            let Some(&(old, new, page)) = pages.get(next) else { return Ok(None) };
            next += 1;
            if dead.contains(&old) || !self.before.memory.object(old).is_live || !seen.insert((old, page)) {
                continue;
            }
            let was = page_of(&mut self.before.memory, shown.map(|it| it.0), old, page, self.input)?;
            let is = page_of(&mut self.after.memory, shown.map(|it| it.1), new, page, self.input)?;
            let length = self.before.memory.object(old).size.saturating_sub(page * PAGE).min(PAGE) as usize;
            if let Some((at, ..)) = self.compare_bytes(&was[..length], &is[..length])? {
                return self.memory_mismatch((old, new), (&was, &is), page * PAGE + at as u64, when).map(Some);
            }
        }
    }

    /// Describes the whole of the last write that covers `offset`.
    fn memory_mismatch(
        &mut self,
        (old, new): (ObjectId, ObjectId),
        pages: (&Page, &Page),
        offset: u64,
        when: &str,
    ) -> Result<Mismatch> {
        let last =
            |trace: &Trace<'p>, id| trace.writes.iter().rfind(|it| it.0 == id && it.1.contains(&offset)).cloned();
        let write = last(self.after, new).or_else(|| last(self.before, old));
        let is_scalar = |it: &std::ops::Range<u64>| it.end - it.start <= 8 && it.start / PAGE == (it.end - 1) / PAGE;
        let span = write.as_ref().map(|it| it.1.clone()).filter(is_scalar).unwrap_or(offset..offset + 1);
        let (lane, place) = (
            Lane::Int(8 * (span.end - span.start) as u32),
            describe::place(Some(&self.before.memory), old, span.start.into()),
        );
        let mut say = |page: &Page, memory: &Memory<'p>| {
            let mut bytes = page[(span.start % PAGE) as usize..][..lane.bytes()].to_vec();
            self.input.settle(&mut bytes, lane, Wish::default())?;
            Ok(format!(
                "leaves {} at {place}{when}",
                describe::value(Some(memory), &[(lane, page::join(&bytes, |_| false))])
            ))
        };
        let (before, after): (Result<_>, Result<_>) =
            (say(pages.0, &self.before.memory), say(pages.1, &self.after.memory));
        Ok(Mismatch { before: before?, after: after?, location: write.and_then(|it| it.2).cloned() })
    }

    fn compare_events(&mut self, old: &Event<'p>, new: &Event<'p>) -> Result<Option<Mismatch>> {
        let location = new.location.or(old.location).cloned();
        let is_alike = old.name == new.name && old.arguments.len() == new.arguments.len();
        // A volatile store leaves bits, of whatever type.
        let is_access = old.name.starts_with("a volatile");
        let fits = |old: Lane, new: Lane| old == new || (is_access && old.bits() == new.bits());
        if !is_alike
            || !old
                .arguments
                .iter()
                .zip(&new.arguments)
                .all(|(old, new)| fits(old.0, new.0) && self.refines(old.0, old.1, new.1))
        {
            return Ok(Some(Mismatch {
                before: call_text(self.before, old),
                after: call_text(self.after, new),
                location,
            }));
        }
        for (place, was) in &old.pointees {
            let Some((_, is)) = new.pointees.iter().find(|it| it.0 == *place) else { continue };
            if let Some((at, lane, was, is)) = self.compare_bytes(was, is)? {
                let say = |trace: &Trace<'p>, event, value| {
                    let held = describe::value(Some(&trace.memory), &[(lane, value)]);
                    format!("{}, with {held} at offset {at} of argument {place}", call_text(trace, event))
                };
                return Ok(Some(Mismatch {
                    before: say(self.before, old, was),
                    after: say(self.after, new, is),
                    location,
                }));
            }
        }
        for (key, was) in &old.kept {
            let Some((_, is)) = new.kept.iter().find(|it| it.0 == *key) else { continue };
            if let Some((at, lane, was, is)) = self.compare_bytes(was, is)? {
                let say = |trace: &Trace<'p>, event, value| {
                    let held = describe::value(Some(&trace.memory), &[(lane, value)]);
                    format!("{}, with {held} at offset {at} of an earlier call's argument", call_text(trace, event))
                };
                let (before, after) = (say(self.before, old, was), say(self.after, new, is));
                return Ok(Some(Mismatch { before, after, location }));
            }
        }
        let (Some(was), Some(is)) = (&old.pages, &new.pages) else { return Ok(None) };
        self.compare_memory(Some((was, is)), &[], &format!(" when it calls `{}`", old.name))
    }

    /// `new` is none if the second version stopped, and then only the calls that it made are compared.
    pub(super) fn compare(mut self, result: &Shape, old: &Ending, new: Option<&Ending>) -> Result<Option<Mismatch>> {
        let (old_events, new_events) =
            (std::mem::take(&mut self.before.events), std::mem::take(&mut self.after.events));
        for (old, new) in old_events.iter().zip(&new_events) {
            if let Some(mismatch) = self.compare_events(old, new)? {
                return Ok(Some(mismatch));
            }
        }
        let common = old_events.len().min(new_events.len());
        let (old_next, new_next) = (old_events.get(common), new_events.get(common));
        let is_same = match (old, new) {
            (_, None) if new_next.is_none() => return Ok(None),
            _ if old_next.or(new_next).is_some() => false,
            (Ending::Returned(was), Some(Ending::Returned(is))) => {
                result.lanes().zip(was.iter().zip(is)).all(|(lane, (&was, &is))| self.refines(lane, was, is))
            }
            (Ending::Unwound, Some(Ending::Unwound)) => true,
            (Ending::Left, Some(Ending::Left)) => return Ok(None),
            _ => false,
        };
        if is_same && let Some(&id) = self.before.memory.freed.symmetric_difference(&self.after.memory.freed).min() {
            let say = |trace: &Trace<'p>| {
                format!("{} obj{id}", if trace.memory.freed.contains(&id) { "frees" } else { "does not free" })
            };
            return Ok(Some(Mismatch {
                before: say(self.before),
                after: say(self.after),
                location: self.after.location.cloned(),
            }));
        }
        if is_same {
            let dead =
                if matches!(old, Ending::Unwound) { &self.before.dead_on_unwind } else { &self.before.dead_on_return };
            return self.compare_memory(None, &dead.clone(), "");
        }
        let say = |trace: &Trace<'p>, next: Option<&Event<'p>>, ending| match next {
            Some(event) => call_text(trace, event),
            None => ending_text(trace, result, ending),
        };
        let location =
            new_next.or(old_next).map_or(self.after.location.or(self.before.location), |it| it.location).cloned();
        Ok(Some(Mismatch {
            before: say(self.before, old_next, old),
            after: say(self.after, new_next, new.unwrap_or(old)),
            location,
        }))
    }
}

fn page_of(
    memory: &mut Memory<'_>,
    shown: Option<&Snapshot>,
    id: ObjectId,
    page: u64,
    input: &mut Input,
) -> Result<Rc<Page>> {
    match shown.map(|pages| pages.iter().find(|it| (it.0, it.1) == (id, page))) {
        Some(Some(found)) => Ok(found.2.clone()),
        Some(None) => memory.fresh_page(id, page, input).map(Rc::new),
        None => memory.page(id, page, input),
    }
}

fn call_text(trace: &Trace<'_>, event: &Event<'_>) -> String {
    let arguments = describe::list(Some(&trace.memory), &event.arguments);
    if event.name.starts_with("a volatile") {
        format!("makes {} ({arguments})", event.name)
    } else {
        format!("calls `{}`({arguments})", event.name)
    }
}

pub(super) fn ending_text(trace: &Trace<'_>, result: &Shape, ending: &Ending) -> String {
    match ending {
        Ending::Returned(values) if values.is_empty() => "returns".to_owned(),
        Ending::Returned(values) => {
            format!(
                "returns {}",
                describe::value(Some(&trace.memory), &Vec::from_iter(result.lanes().zip(values.iter().copied())))
            )
        }
        Ending::Unwound => "unwinds".to_owned(),
        Ending::Endless => "loops for ever".to_owned(),
        Ending::Left => "ends in a call that does not return".to_owned(),
    }
}
