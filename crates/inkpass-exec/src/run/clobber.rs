//! What an outside call reads and changes without being given it. An access that has been moved past it then shows.

use inkpass_llvm::ir::Access;

use super::address::Place;
use super::machine::Machine;
use super::memory::Home;
use super::page::Byte;
use crate::program::code::{CallSite, SymbolId};
use crate::value::{FIRST_LOCAL, ObjectId, Result, Scalar, not_modelled};

/// How many accesses, and how many pointers into the stack, a callee picks from.
const CHOICES: usize = 8;
/// The most bytes that it changes.
const MOST_BYTES: u64 = 64;

/// Bytes that a callee overwrites, named so that both versions find them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Clobber {
    /// With their number.
    Input(Place, u64),
    /// With their offset and number.
    Variable(SymbolId, u64, u64),
    /// Those at the pointer that has escaped with this key.
    Escaped(u64),
}

/// The memory of one run that is worth changing.
#[derive(Default)]
pub(super) struct Exposed {
    /// The last accesses outside the stack, with their lengths, in a ring.
    accesses: [(Place, u64); CHOICES],
    count: usize,
    /// The pointers into the stack that outside functions may have kept, each with a key for its call and argument.
    escaped: Vec<(u64, Scalar)>,
}

impl Exposed {
    /// Leaves alone an object whose contents may be dead.
    pub(super) fn forget(&mut self, id: ObjectId) {
        self.escaped.retain(|it| it.1.object != id);
    }

    #[inline]
    pub(super) fn note(&mut self, home: Home<'_>, place: Place, length: usize) {
        if matches!(home, Home::Input | Home::Global(_)) {
            self.accesses[self.count % CHOICES] = (place, MOST_BYTES.min(length as u64));
            self.count += 1;
        }
    }
}

impl Machine<'_, '_> {
    /// The variable that an object is, if other modules may write it.
    pub(super) fn exported(&self, id: ObjectId) -> Option<SymbolId> {
        let Home::Global(symbol) = (id >= FIRST_LOCAL).then(|| self.trace.memory.object(id).home)? else { return None };
        (self.pair.is_shared_state(symbol.id) && self.pair.both(symbol.id).all(|it| !it.is_local)).then_some(symbol.id)
    }

    /// Notes that an outside function may have kept `pointer`.
    pub(super) fn let_escape(&mut self, key: u64, pointer: Scalar) {
        if pointer.object >= FIRST_LOCAL {
            self.exposed.escaped.push((key, pointer));
        }
    }

    /// Whether `pointer` leads into the running function's own stack. What belongs to a caller has come here through
    /// parameters, which may have made promises of their own.
    pub(super) fn is_own(&self, pointer: Scalar) -> bool {
        pointer.object >= self.frame.first_object.max(FIRST_LOCAL) && self.is_in_frame(pointer.object)
    }

    /// Up to `most` bytes at each of the last pointers that have escaped.
    pub(super) fn kept_bytes(&mut self, most: u64) -> Result<Vec<(u64, Vec<Byte>)>> {
        let (escaped, mut kept) = (&self.exposed.escaped, Vec::new());
        for &(key, pointer) in &escaped[escaped.len().saturating_sub(CHOICES / 2)..] {
            if let Some(((id, offset), rest)) = self.reach(pointer).filter(|_| self.is_own(pointer)) {
                let mut bytes = vec![Byte::UNDEF; rest.min(most) as usize];
                self.trace.memory.read(id, offset, &mut bytes, self.input)?;
                kept.push((key, bytes));
            }
        }
        Ok(kept)
    }

    pub(super) fn invent_clobber(&self, site: &CallSite, key: u64) -> Option<Clobber> {
        let mut dice = self.input.dice((key, "clobber"));
        if self.grid.is_some() || !dice.percent(15) {
            return None;
        }
        // The entry's `noalias` parameters have objects of their own. Those of its callees may lead anywhere.
        let is_promised = self.headers().iter().any(|it| !it.elsewhere.contains(Access::WRITE))
            || self.frames().take(self.callers.len()).any(|it| it.header.parameters.iter().any(|it| it.is_exclusive));
        if is_promised {
            return None;
        }
        let Exposed { accesses, count, escaped } = &self.exposed;
        if let Some((key, pointer)) = dice.pick(&escaped[escaped.len().saturating_sub(CHOICES)..])
            && dice.percent(50)
        {
            let is_open = self.is_own(pointer) && !site.is_tail && self.reach(pointer).is_some();
            return is_open.then_some(Clobber::Escaped(key));
        }
        let (place @ (id, offset), length) = dice.pick(&accesses[..CHOICES.min(*count)])?;
        match self.exported(id) {
            Some(symbol) => Some(Clobber::Variable(symbol, offset, length)),
            None => (id < FIRST_LOCAL && self.is_shared(id)).then_some(Clobber::Input(place, length)),
        }
    }

    /// Where those bytes lie in this version, and how many they are, if they are still alive.
    pub(super) fn clobbered(&mut self, clobber: Clobber, site: &CallSite) -> Result<Option<(Place, u64)>> {
        Ok(match clobber {
            Clobber::Input(place, length) => self.trace.memory.object(place.0).is_live.then_some((place, length)),
            Clobber::Variable(symbol, offset, length) => {
                Some(((self.trace.memory.global(symbol, self.input)?, offset), length))
            }
            Clobber::Escaped(key) => {
                let Some(&(_, pointer)) = self.exposed.escaped.iter().rfind(|it| it.0 == key) else {
                    return Err(not_modelled("a pointer that escapes in only one version"));
                };
                if site.is_tail && pointer.object >= self.frame.first_object {
                    return Err(super::address::LEFT_BEHIND);
                }
                self.reach(pointer).map(|(place, rest)| (place, rest.min(MOST_BYTES)))
            }
        })
    }
}
