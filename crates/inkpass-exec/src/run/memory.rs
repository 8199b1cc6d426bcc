//! The objects of one run, and their bytes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::input::{Input, OBJECT_SIZE, Origin, address_of};
use super::page::{Byte, PAGE, Page};
use super::version::{Pair, Role};
use crate::program::code::SymbolId;
use crate::program::symbols::Symbol;
use crate::program::variable::Contents;
use crate::value::{FIRST_LOCAL, ObjectId, Result, Stop, digest, not_modelled};

/// Addresses stay below 2³¹, for the narrowest pointers. Those of the input lie below these.
const LOCAL_ADDRESSES: std::ops::Range<u64> = 1 << 30..1 << 31;
const MOST_PAGES: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Home<'p> {
    Input,
    Stack,
    Heap,
    Global(&'p Symbol),
}

/// What an object holds before it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fill<'p> {
    Byte(Byte),
    Source(u16),
    Contents(&'p Contents),
    NotModelled(&'p Stop),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Object<'p> {
    pub(crate) base: u64,
    pub(crate) size: u64,
    /// What every choice of its address is a multiple of.
    pub(crate) alignment: u64,
    pub(crate) home: Home<'p>,
    pub(crate) fill: Fill<'p>,
    pub(crate) is_live: bool,
}

impl Object<'_> {
    /// Whether `address` is inside it, or just after.
    pub(crate) fn reaches(&self, address: u128) -> bool {
        (self.base.into()..=u128::from(self.base + self.size)).contains(&address)
    }

    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.home, Home::Global(it) if it.variable().is_none_or(|it| it.is_constant))
    }
}

pub(crate) struct Memory<'p> {
    pair: Pair<'p>,
    role: Role,
    /// In the order of their addresses.
    locals: Vec<Object<'p>>,
    globals: FxHashMap<SymbolId, ObjectId>,
    pub(crate) freed: FxHashSet<ObjectId>,
    /// Each with whether it has been written.
    pages: FxHashMap<(ObjectId, u64), (Rc<Page>, bool)>,
    /// The pages outside the stack that have been written, in that order.
    pub(crate) written: Vec<(ObjectId, u64)>,
}

static RAN_AHEAD: Stop = Stop::Unknown(std::borrow::Cow::Borrowed("a constructor may have been run ahead of time"));

impl<'p> Memory<'p> {
    pub(crate) fn new(pair: Pair<'p>, role: Role) -> Self {
        let (locals, globals, freed, pages, written) = Default::default();
        Self { pair, role, locals, globals, freed, pages, written }
    }

    /// `id` is not 0.
    pub(crate) fn object(&self, id: ObjectId) -> Object<'p> {
        match id.checked_sub(FIRST_LOCAL) {
            Some(index) => self.locals[index as usize],
            None => Object {
                base: address_of(id),
                size: OBJECT_SIZE,
                alignment: OBJECT_SIZE,
                home: Home::Input,
                fill: Fill::Source(id as u16),
                is_live: self.freed.is_empty() || !self.freed.contains(&id),
            },
        }
    }

    pub(crate) fn next_object(&self) -> ObjectId {
        FIRST_LOCAL + self.locals.len() as ObjectId
    }

    pub(crate) fn allocate(&mut self, home: Home<'p>, size: u64, alignment: u64, fill: Fill<'p>) -> Result<ObjectId> {
        // An odd multiple, so that an alignment that nobody promised does not hold by luck.
        let free = self.locals.last().map_or(LOCAL_ADDRESSES.start, |last| last.base + last.size + PAGE);
        let base = (free.div_ceil(alignment) | 1).saturating_mul(alignment);
        if base.saturating_add(size) >= LOCAL_ADDRESSES.end || self.locals.len() == MOST_PAGES {
            return Err(Stop::Limit("memory"));
        }
        self.locals.push(Object { base, size, alignment, home, fill, is_live: true });
        Ok(self.next_object() - 1)
    }

    pub(crate) fn set_live(&mut self, id: ObjectId, is_live: bool) {
        match id.checked_sub(FIRST_LOCAL) {
            Some(index) => self.locals[index as usize].is_live = is_live,
            None => drop(self.freed.insert(id)),
        }
    }

    /// Makes the object hold what it did at first.
    pub(crate) fn clear(&mut self, id: ObjectId) {
        for page in 0..self.object(id).size.div_ceil(PAGE) {
            self.pages.remove(&(id, page));
        }
    }

    /// The object of this run's own that `address` lies in, or just after.
    pub(crate) fn local_at(&self, address: u128) -> Option<ObjectId> {
        let index = self.locals.partition_point(|it| u128::from(it.base) <= address).checked_sub(1)?;
        self.locals[index].reaches(address).then_some(FIRST_LOCAL + index as ObjectId)
    }

    pub(crate) fn global(&mut self, id: SymbolId, input: &mut Input) -> Result<ObjectId> {
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let symbol =
            self.pair.version(self.role).get(id).ok_or_else(|| not_modelled("a global that is out of sight"))?;
        let Some(variable) = symbol.variable() else {
            let function = self.allocate(Home::Global(symbol), 1, 1, Fill::Byte(Byte::UNDEF))?;
            return Ok(*self.globals.entry(id).or_insert(function));
        };
        // A caller may have left anything in a variable, but its first contents are the likeliest to make sense.
        let has_contents = self.pair.both(id).all(|it| it.variable().is_none_or(|it| it.contents.is_some()));
        let is_unchanged = self.pair.both(id).all(|it| it.fingerprint == symbol.fingerprint);
        let is_arbitrary = self.pair.is_shared_state(id) && (!is_unchanged || input.dice(id).percent(70));
        let fill = match variable.contents.as_ref().filter(|_| has_contents && !is_arbitrary) {
            Some(_)
                if self.pair.has_other_constructors
                    && !self.pair.both(id).all(|it| it.variable().is_some_and(|it| it.is_constant)) =>
            {
                Fill::NotModelled(&RAN_AHEAD)
            }
            Some(Ok(contents)) => Fill::Contents(contents),
            Some(Err(stop)) => Fill::NotModelled(stop),
            None => Fill::Source(input.source(digest(id), Origin::Variable(symbol.name.clone()), symbol.is_local)?),
        };
        let object = self.allocate(Home::Global(symbol), variable.size, variable.alignment, fill)?;
        Ok(*self.globals.entry(id).or_insert(object))
    }

    /// A page as it is before anything writes it.
    pub(crate) fn fresh_page(&mut self, id: ObjectId, page: u64, input: &mut Input) -> Result<Page> {
        let start = page * PAGE;
        let contents = match self.object(id).fill {
            Fill::Byte(byte) => return Ok([byte; PAGE as usize]),
            Fill::Source(source) => {
                return Ok(std::array::from_fn(|index| Byte::Lazy { source, offset: start as u32 + index as u32 }));
            }
            Fill::NotModelled(stop) => return Err(stop.clone()),
            Fill::Contents(contents) => contents,
        };
        let byte_at = |offset: u64| contents.bytes.get(offset as usize).copied().unwrap_or(0);
        let mut bytes: Page = std::array::from_fn(|index| Byte::of(byte_at(start + index as u64)));
        let within = |place: &std::ops::Range<u64>| place.start.max(start)..place.end.min(start + PAGE);
        let holes = &contents.holes[contents.holes.partition_point(|it| it.0.end <= start)..];
        for (place, is_poison) in holes.iter().take_while(|it| it.0.start < start + PAGE) {
            for offset in within(place) {
                bytes[(offset - start) as usize] = if *is_poison { Byte::Poison } else { Byte::UNDEF };
            }
        }
        let addresses = &contents.addresses[contents.addresses.partition_point(|it| it.0.end <= start)..];
        for (place, symbol) in addresses.iter().take_while(|it| it.0.start < start + PAGE) {
            let object = self.global(*symbol, input)?;
            let added = place.clone().rev().fold(0, |high: u128, offset| high << 8 | u128::from(byte_at(offset)));
            let (address, length) =
                (added.wrapping_add(self.object(object).base.into()).to_le_bytes(), (place.end - place.start) as u8);
            for offset in within(place) {
                let index = (offset - place.start) as u8;
                bytes[(offset - start) as usize] =
                    Byte::Address { bits: address[usize::from(index)], index, length, object };
            }
        }
        Ok(bytes)
    }

    fn entry(&mut self, id: ObjectId, page: u64, input: &mut Input) -> Result<&mut (Rc<Page>, bool)> {
        let fresh = match self.pages.contains_key(&(id, page)) {
            true => None,
            false if self.pages.len() == MOST_PAGES => return Err(Stop::Limit("memory")),
            false => Some(self.fresh_page(id, page, input)?),
        };
        Ok(self
            .pages
            .entry((id, page))
            .or_insert_with(|| (Rc::new(fresh.unwrap_or([Byte::UNDEF; PAGE as usize])), false)))
    }

    pub(crate) fn page(&mut self, id: ObjectId, page: u64, input: &mut Input) -> Result<Rc<Page>> {
        Ok(self.entry(id, page, input)?.0.clone())
    }

    pub(crate) fn read(&mut self, id: ObjectId, mut offset: u64, mut to: &mut [Byte], input: &mut Input) -> Result<()> {
        while !to.is_empty() {
            let (start, count) = ((offset % PAGE) as usize, to.len().min((PAGE - offset % PAGE) as usize));
            to[..count].copy_from_slice(&self.entry(id, offset / PAGE, input)?.0[start..start + count]);
            (offset, to) = (offset + count as u64, &mut to[count..]);
        }
        Ok(())
    }

    pub(crate) fn write(&mut self, id: ObjectId, mut offset: u64, mut from: &[Byte], input: &mut Input) -> Result<()> {
        while !from.is_empty() {
            let (start, count) = ((offset % PAGE) as usize, from.len().min((PAGE - offset % PAGE) as usize));
            let (page, is_written) = self.entry(id, offset / PAGE, input)?;
            Rc::make_mut(page)[start..start + count].copy_from_slice(&from[..count]);
            if !std::mem::replace(is_written, true) && !matches!(self.object(id).home, Home::Stack) {
                self.written.push((id, offset / PAGE));
            }
            (offset, from) = (offset + count as u64, &from[count..]);
        }
        Ok(())
    }
}
