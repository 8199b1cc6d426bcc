//! One input: arguments, memory, and what outside functions do.
//!
//! Nothing is chosen until a run looks at it, when its type is known. So a function gets a valid pointer wherever it
//! loads one, whatever structures it walks. Both versions share the input, and see the same.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::choices::{Dice, Numbers, Style, number};
use super::clobber::Clobber;
use super::page::{Byte, split};
use crate::program::header::Promise;
use crate::value::{Lane, ObjectId, Result, Scalar, Stop, digest};

/// The size of an object that an input's pointer leads to, and how far into it the pointer is.
pub(crate) const OBJECT_SIZE: u64 = 1 << 17;
pub(crate) const OBJECT_MIDDLE: u64 = 1 << 14;
const FIRST_ADDRESS: u64 = 1 << 20;
const MOST_SOURCES: usize = 4000;

/// The objects of the input that several pointers may lead to are all parts of one allocation, which has these
/// addresses. So the distance between two of them is an offset that is in bounds, as it is in a real program.
pub(crate) const ARENA: std::ops::Range<u128> = FIRST_ADDRESS as u128..1 << 30;

/// What a [`Source`] stands for.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Arguments,
    Object,
    Variable(Rc<str>),
    /// What a call of this function returns.
    Result(Rc<str>),
    /// What it writes.
    Written(Rc<str>),
}

/// A run of bytes that are chosen on demand.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    key: u64,
    pub(crate) origin: Origin,
    /// Whether only one pointer, and those made from it, lead here.
    pub(crate) is_exclusive: bool,
}

/// One value that has been chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) source: u16,
    pub(crate) offset: u32,
    pub(crate) lane: Lane,
    pub(crate) value: Scalar,
}

/// What an outside call did in the first version, for the second to do too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    /// For each argument that it writes through, how many bytes.
    pub(crate) through_arguments: Vec<(usize, u64)>,
    /// The offsets from an argument that `initializes` names. The second version may have lost the attribute.
    pub(crate) initialized: Vec<(usize, std::ops::Range<i64>)>,
    pub(crate) elsewhere: Option<Cell>,
    pub(crate) clobber: Option<Clobber>,
    pub(crate) exit: Exit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Exit {
    #[default]
    Returns,
    /// With the type of its exception, or none for one that no clause names.
    Throws(Option<u64>),
    Never,
}

/// What a chosen value should be like.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish<'a> {
    pub(crate) hints: &'a [(u32, u128)],
    pub(crate) promise: Option<&'a Promise>,
    pub(crate) is_exclusive: bool,
}

#[derive(Clone)]
pub(crate) struct Input {
    /// For what outside functions do.
    seed: u64,
    /// For the values that are not preset.
    value_seed: u64,
    presets: FxHashMap<(u16, u32), (Lane, Scalar)>,
    style: Style,
    constants: Rc<[u128]>,
    /// The first stands for no object.
    pub(crate) sources: Vec<Source>,
    by_key: FxHashMap<u64, u16>,
    /// In the order that they were read.
    pub(crate) cells: Vec<Cell>,
    bytes: FxHashMap<(u16, u32), Byte>,
    pub(crate) effects: FxHashMap<u64, Effect>,
    /// For each group of a launch, how many work-items the first version ran.
    pub(crate) items_run: Vec<usize>,
    /// The structures that a kernel is passed, in which an `i64` may be an address.
    pub(crate) with_addresses: Vec<ObjectId>,
}

pub(crate) fn address_of(object: ObjectId) -> u64 {
    FIRST_ADDRESS + u64::from(object) * 2 * OBJECT_SIZE
}

impl Input {
    /// The source of the arguments. Each scalar has 16 bytes of it.
    pub(crate) const ARGUMENTS: u16 = 0;

    pub(crate) fn new(seed: u64, constants: Rc<[u128]>) -> Self {
        let sources = vec![Source { key: 0, origin: Origin::Arguments, is_exclusive: false }];
        let (presets, by_key, cells, bytes, effects) = Default::default();
        Self {
            seed,
            value_seed: seed,
            presets,
            style: Style::new(&mut Dice(seed)),
            constants,
            sources,
            by_key,
            cells,
            bytes,
            effects,
            items_run: Vec::new(),
            with_addresses: Vec::new(),
        }
    }

    /// An input that has the values of `cells` wherever a run looks for them. `value_seed` picks the rest.
    pub(crate) fn varied(&self, cells: &[Cell], value_seed: u64) -> Self {
        let presets = cells.iter().map(|it| ((it.source, it.offset), (it.lane, it.value))).collect();
        let (sources, by_key) = (self.sources.clone(), self.by_key.clone());
        // Now and then the outside functions behave anew too.
        let fresh =
            Self::new(if value_seed.is_multiple_of(8) { value_seed } else { self.seed }, self.constants.clone());
        Self { value_seed, presets, sources, by_key, style: Style::new(&mut Dice(value_seed)), ..fresh }
    }

    /// The same input, unread, with another value in one of its cells.
    pub(crate) fn with(&self, index: usize, value: Scalar) -> Self {
        let mut other = Self { seed: self.seed, style: self.style, ..self.varied(&self.cells, self.value_seed) };
        other.preset(Cell { value, ..self.cells[index] });
        other
    }

    pub(crate) fn dice(&self, key: impl std::hash::Hash) -> Dice {
        Dice(digest((self.seed, key)))
    }

    pub(crate) fn source(&mut self, key: u64, origin: Origin, is_exclusive: bool) -> Result<u16> {
        if let Some(&known) = self.by_key.get(&key) {
            return Ok(known);
        }
        if self.sources.len() == MOST_SOURCES {
            return Err(Stop::Limit("objects"));
        }
        self.sources.push(Source { key, origin, is_exclusive });
        Ok(*self.by_key.entry(key).or_insert(self.sources.len() as u16 - 1))
    }

    pub(crate) fn is_in_arena(&self, object: ObjectId) -> bool {
        object != 0 && self.sources.get(object as usize).is_some_and(|it| !it.is_exclusive)
    }

    /// The object of the input that `address` lies in, or just after.
    pub(crate) fn object_at(&self, address: u128) -> Option<ObjectId> {
        let distance = u64::try_from(address).ok()?.checked_sub(FIRST_ADDRESS)?;
        let index = usize::try_from(distance / (2 * OBJECT_SIZE)).ok()?;
        let is_inside =
            matches!(self.sources.get(index)?.origin, Origin::Object) && distance % (2 * OBJECT_SIZE) <= OBJECT_SIZE;
        is_inside.then_some(index as ObjectId)
    }

    pub(crate) fn preset(&mut self, cell: Cell) {
        self.presets.insert((cell.source, cell.offset), (cell.lane, cell.value));
    }

    /// Replaces each lazy byte of `bytes`. If they are all unchosen and lie together, they become one `lane`.
    pub(crate) fn settle(&mut self, bytes: &mut [Byte], lane: Lane, wish: Wish<'_>) -> Result<()> {
        if let Some(&Byte::Lazy { source, offset }) = bytes.first()
            && bytes.len() == lane.bytes()
            && (offset..)
                .zip(&*bytes)
                .all(|(offset, &it)| it == Byte::Lazy { source, offset } && !self.bytes.contains_key(&(source, offset)))
        {
            self.choose(source, offset, lane, wish)?;
        }
        for byte in bytes {
            if let Byte::Lazy { source, offset } = *byte {
                if !self.bytes.contains_key(&(source, offset)) {
                    self.choose(source, offset, Lane::Int(8), Wish::default())?;
                }
                *byte = self.bytes[&(source, offset)];
            }
        }
        Ok(())
    }

    /// The value at this place, which is read as one type only.
    pub(crate) fn value(&mut self, source: u16, offset: u32, lane: Lane, wish: Wish<'_>) -> Result<Scalar> {
        let mut bytes: Vec<_> = (offset..).take(lane.bytes()).map(|offset| Byte::Lazy { source, offset }).collect();
        self.settle(&mut bytes, lane, wish)?;
        let value = super::page::join(&bytes, |_| false);
        Ok(Scalar { bits: value.bits & lane.mask(), unknown: value.unknown & lane.mask(), ..value })
    }

    fn choose(&mut self, source: u16, offset: u32, lane: Lane, wish: Wish<'_>) -> Result<()> {
        let key = digest((self.sources[usize::from(source)].key, offset));
        let mut dice = Dice(digest((self.value_seed, key)));
        // A pointer that is to be the only way to its object cannot lead to another's.
        let fits = |it: Scalar| it.object == 0 || !wish.is_exclusive || self.sources[it.object as usize].key == key;
        let preset = self.presets.get(&(source, offset)).filter(|it| it.0 == lane && fits(it.1)).map(|it| it.1);
        let earlier = dice
            .pick(&self.cells[self.cells.len().saturating_sub(12)..])
            .filter(|it| it.lane == lane && it.value.is_known());
        let value = match (preset, lane) {
            (Some(value), _) => value,
            (_, Lane::Pointer(_)) => self.pointer(&mut dice, key, source, wish)?,
            (_, Lane::Int(64)) if self.with_addresses.contains(&source.into()) && dice.percent(75) => {
                self.pointer(&mut dice, key, source, wish)?
            }
            _ => {
                let numbers =
                    Numbers { hints: wish.hints, constants: &self.constants, earlier: earlier.map(|it| it.value.bits) };
                let mut value = number(&mut dice, self.style, lane, &numbers);
                if let Some((start, end)) = wish.promise.and_then(|it| dice.pick(&it.ranges)) {
                    let length = end.wrapping_sub(start) & lane.mask();
                    if length != 0 && value.wrapping_sub(start) & lane.mask() >= length {
                        value = start.wrapping_add(value % length) & lane.mask();
                    }
                }
                Scalar::of(value)
            }
        };
        self.cells.push(Cell { source, offset, lane, value });
        self.bytes.extend((offset..).map(|offset| (source, offset)).zip(split(lane, value)));
        Ok(())
    }

    fn pointer(&mut self, dice: &mut Dice, key: u64, holder: u16, wish: Wish<'_>) -> Result<Scalar> {
        let promise = wish.promise.cloned().unwrap_or_default();
        let may_be_null = !promise.is_not_null && (promise.readable == 0 || promise.may_be_null);
        // The more has been read, the likelier a list is to end.
        let depth = self.cells.len().min(400) / 20;
        if may_be_null
            && (dice.percent(self.style.null + depth)
                || (!wish.hints.is_empty() && dice.percent(self.style.hinted / 2)))
        {
            return Ok(Scalar::of(0));
        }
        // LLVM may know that what a variable of the module's own points to is reached in no other way.
        let source = &self.sources[usize::from(holder)];
        let is_exclusive = wish.is_exclusive || (source.is_exclusive && matches!(source.origin, Origin::Variable(_)));
        let shared = |it: &&Cell| it.value.object != 0 && !self.sources[it.value.object as usize].is_exclusive;
        let recent: Vec<_> = self.cells.iter().rev().take(32).filter(shared).map(|it| it.value).collect();
        let mut pointer = match dice.pick(&recent).filter(|_| !is_exclusive && dice.percent(self.style.aliased)) {
            Some(other) => {
                Scalar { bits: other.bits + dice.pick(&[0, 0, 0, 4, 8, 16, 16, 32, 48]).unwrap_or(0), ..other }
            }
            None => {
                let object = ObjectId::from(self.source(key, Origin::Object, is_exclusive)?);
                Scalar { object, ..Scalar::of((address_of(object) + OBJECT_MIDDLE).into()) }
            }
        };
        if dice.percent(self.style.wild / 8) {
            pointer.bits += dice.pick(&[1, 2, 4, 8]).unwrap_or(0);
        }
        pointer.bits &= !u128::from(promise.alignment.clamp(1, OBJECT_MIDDLE) - 1);
        Ok(pointer)
    }
}
