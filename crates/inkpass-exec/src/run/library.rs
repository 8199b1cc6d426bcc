//! The intrinsics and C functions on memory and strings. LLVM folds them, and turns them into one another.

use super::address::Place;
use super::input::Wish;
use super::machine::Machine;
use super::memory::{Fill, Home};
use super::outside::Outsider;
use super::page::Byte;
use super::step::{VOLATILE_LOAD, VOLATILE_STORE};
use super::version::Role;
use crate::program::aliasing::Tag;
use crate::program::code::{CallSite, Interest};
use crate::value::{Lane, Result, Scalar, Stop, mask, not_modelled, signed};

/// What `malloc` aligns to.
const HEAP_ALIGNMENT: u64 = 16;

impl<'p> Machine<'p, '_> {
    /// The result of the call, if the callee is one of these.
    pub(super) fn call_library(&mut self, callee: &Outsider<'p>, arguments: &[Scalar]) -> Result<Option<Vec<Scalar>>> {
        let (site, tag) = (callee.site, &*callee.site.tag);
        if let Some(name) = callee.intrinsic().and_then(|it| it.strip_prefix("masked.")) {
            return self.call_masked(name, site, arguments);
        }
        let shape = &site.header.result.shape;
        if shape.len() > 1 || arguments.len() != site.arguments.len() {
            return Ok(None);
        }
        let name = callee.intrinsic().or(callee.is_known_to_llvm().then_some(&*callee.name)).unwrap_or_default();
        let (lane, nothing) = (shape.lane(), Scalar::of(0));
        // LLVM may make any volatile loads and stores of a volatile `memcpy` or `memset`.
        if let &[to, from, _, is_volatile] = arguments
            && name.starts_with("mem")
            && is_volatile.bits != 0
            && (self.is_visible(to) || self.is_visible(from))
        {
            self.trace.unrecorded.extend([VOLATILE_LOAD.into(), VOLATILE_STORE.into()]);
        }
        let value = match (name, arguments) {
            ("memcpy" | "memcpy.inline" | "memmove", &[to, from, length, ..]) => {
                self.copy(to, from, self.length(length)?, name == "memmove", tag).map(|()| to)
            }
            ("memset" | "memset.inline", &[to, byte, length, ..]) => {
                self.fill(to, byte, self.length(length)?, tag).map(|()| to)
            }
            ("va_start", &[list]) => self.start_list(list, tag).map(|()| nothing),
            ("va_copy", &[to, from]) if self.frame.code.has_system_v_lists => {
                self.copy(to, from, 24, true, tag).map(|()| nothing)
            }
            ("ptrmask", &[pointer, bits]) if self.number(lane, pointer).is_known() && bits.is_known() => {
                Ok(Scalar { bits: pointer.bits & bits.bits, ..pointer })
            }
            ("malloc" | "_Znwm" | "_Znam", &[size]) => self.allocate(self.length(size)?, Byte::UNDEF),
            ("calloc", &[count, size]) => {
                self.allocate(self.length(count)?.saturating_mul(self.length(size)?), Byte::of(0))
            }
            ("realloc", &[old, size]) => self.reallocate(old, self.length(size)?, tag),
            ("free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm", &[pointer, ..]) => {
                self.free(pointer).map(|()| nothing)
            }
            ("strlen", &[text]) => self.string(text, u64::MAX, tag).map(|it| Scalar::of(it.len() as u128)),
            ("strnlen", &[text, most]) => {
                self.string(text, self.length(most)?, tag).map(|it| Scalar::of(it.len() as u128))
            }
            ("strcmp", &[x, y]) => self.order(name, x, y, u64::MAX, site),
            ("strncmp", &[x, y, most]) => self.order(name, x, y, self.length(most)?, site),
            ("memcmp" | "bcmp", &[x, y, length]) => self.order(name, x, y, self.length(length)?, site),
            ("strchr" | "strrchr", &[text, wanted]) => {
                let (bytes, wanted) =
                    ([self.string(text, u64::MAX, tag)?, vec![0]].concat(), self.length(wanted)? as u8);
                let found = if name == "strchr" {
                    bytes.iter().position(|&it| it == wanted)
                } else {
                    bytes.iter().rposition(|&it| it == wanted)
                };
                Ok(found.map_or(nothing, |index| after(text, index as u64)))
            }
            ("memchr", &[bytes, wanted, length]) => {
                self.find(bytes, self.length(wanted)? as u8, self.length(length)?, tag)
            }
            ("strcpy" | "stpcpy" | "strcat", &[to, from]) => {
                let start = if name == "strcat" { self.string(to, u64::MAX, tag)?.len() as u64 } else { 0 };
                let length = self.string(from, u64::MAX, tag)?.len() as u64;
                self.copy(after(to, start), from, length + 1, false, tag)
                    .map(|()| after(to, if name == "stpcpy" { length } else { 0 }))
            }
            ("abs" | "labs" | "llabs", &[x])
                if callee.intrinsic().is_none() && x.is_known() && x.bits != 1 << (lane.bits() - 1) =>
            {
                Ok(Scalar::of(signed(x.bits & lane.mask(), lane.bits()).unsigned_abs()))
            }
            _ => return self.call_allocator(callee, arguments),
        }?;
        Ok(Some(vec![Scalar { bits: value.bits & mask(lane.bits()), ..value }; shape.len()]))
    }

    /// A function whose attributes say that it allocates or frees, as Rust's do.
    fn call_allocator(&mut self, callee: &Outsider<'p>, arguments: &[Scalar]) -> Result<Option<Vec<Scalar>>> {
        let Some(header) = callee.header else { return Ok(None) };
        let argument = |index: usize| arguments.get(index).map_or(Ok(1), |&it| self.length(it));
        if let Some((size, count, zeroes)) = header.allocation.filter(|_| header.result.shape.len() == 1) {
            let size = argument(size)?.saturating_mul(count.map_or(Ok(1), argument)?);
            return Ok(Some(vec![self.allocate(size, if zeroes { Byte::of(0) } else { Byte::UNDEF })?]));
        }
        match header.parameters.iter().position(|it| it.is_freed).filter(|_| header.result.shape.len() == 0) {
            Some(index) => self.free(arguments[index]).map(|()| Some(Vec::new())),
            None => Ok(None),
        }
    }

    fn length(&self, value: Scalar) -> Result<u64> {
        Ok(self.certain(value, "a length that is poison or `undef`")?.try_into().unwrap_or(u64::MAX))
    }

    fn span(&mut self, pointer: Scalar, length: u64) -> Result<Place> {
        let place = self.place(pointer, length, 1)?;
        self.spend(length / 8).map(|()| place)
    }

    fn copy(&mut self, to: Scalar, from: Scalar, length: u64, may_overlap: bool, tag: &'p Tag) -> Result<()> {
        if length == 0 {
            return Ok(());
        }
        let (target, source) = (self.span(to, length)?, self.span(from, length)?);
        if !may_overlap && target.0 == source.0 && (1..length).contains(&target.1.abs_diff(source.1)) {
            return Err(Stop::Undefined("a `memcpy` whose two sides overlap"));
        }
        if self.role == Role::Before {
            // LLVM may make a load and a store of each field, and give them that field's tag.
            for (offset, size, tag) in tag.fields.iter().filter(|it| it.0.saturating_add(it.1) <= length) {
                self.claims.add(source.0, source.1 + offset, *size, (tag, false))?;
                self.claims.add(target.0, target.1 + offset, *size, (tag, true))?;
            }
        }
        let mut bytes = vec![Byte::UNDEF; length as usize];
        self.read_bytes(source, &mut bytes, tag)?;
        self.write_bytes(target, &bytes, tag)
    }

    fn fill(&mut self, to: Scalar, byte: Scalar, length: u64, tag: &'p Tag) -> Result<()> {
        if length == 0 {
            return Ok(());
        }
        let (target, byte) = (self.span(to, length)?, self.number(Lane::Int(8), byte));
        let byte = if byte.is_poison {
            Byte::Poison
        } else {
            Byte::Data { bits: byte.bits as u8, unknown: byte.unknown as u8 }
        };
        self.write_bytes(target, &vec![byte; length as usize], tag)
    }

    fn allocate(&mut self, size: u64, fill: Byte) -> Result<Scalar> {
        let object = self.trace.memory.allocate(Home::Heap, size, HEAP_ALIGNMENT, Fill::Byte(fill))?;
        Ok(Scalar { object, ..Scalar::of(self.trace.memory.object(object).base.into()) })
    }

    fn reallocate(&mut self, old: Scalar, size: u64, tag: &'p Tag) -> Result<Scalar> {
        let new = self.allocate(size, Byte::UNDEF)?;
        if old != Scalar::of(0) {
            let (id, offset) = self.place(old, 0, 1)?;
            self.copy(new, old, size.min(self.trace.memory.object(id).size - offset), false, tag)?;
            self.free(old)?;
        }
        Ok(new)
    }

    fn free(&mut self, pointer: Scalar) -> Result<()> {
        if pointer == Scalar::of(0) {
            return Ok(());
        }
        let (id, offset) = self.place(pointer, 0, 1)?;
        let object = self.trace.memory.object(id);
        match object.home {
            Home::Input if object.is_live => {}
            Home::Heap if object.is_live && offset == 0 => {}
            _ => return Err(Stop::Undefined("a `free` of what was not allocated, or is freed already")),
        }
        self.trace.memory.set_live(id, false);
        Ok(())
    }

    fn byte(&mut self, pointer: Scalar, index: u64, tag: &'p Tag) -> Result<u8> {
        self.spend(1)?;
        // Strings of the input are to end before long.
        let wish = Wish { hints: if index > 2 { &[(0, 0)] } else { &[] }, ..Wish::default() };
        let value = self.read_scalar(self.place(after(pointer, index), 1, 1)?, Lane::Int(8), tag, wish)?;
        match self.number(Lane::Int(8), value).is_known() {
            true => Ok(value.bits as u8),
            false => Err(not_modelled("a string function on bytes that are unknown")),
        }
    }

    /// The bytes before the NUL, but at most this many.
    fn string(&mut self, pointer: Scalar, most: u64, tag: &'p Tag) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while (text.len() as u64) < most {
            match self.byte(pointer, text.len() as u64, tag)? {
                0 => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }

    fn find(&mut self, pointer: Scalar, wanted: u8, length: u64, tag: &'p Tag) -> Result<Scalar> {
        for index in 0..length {
            if self.byte(pointer, index, tag)? == wanted {
                return Ok(after(pointer, index));
            }
        }
        Ok(Scalar::of(0))
    }

    fn order(&mut self, name: &str, x: Scalar, y: Scalar, most: u64, site: &'p CallSite) -> Result<Scalar> {
        let (are_strings, lane, tag) = (name.starts_with("str"), site.header.result.shape.lane(), &*site.tag);
        if !are_strings && most > 0 {
            self.span(x, most)?;
            self.span(y, most)?;
        }
        let mut difference = 0;
        for index in 0..most {
            let (first, second) = (self.byte(x, index, tag)?, self.byte(y, index, tag)?);
            if difference == 0 {
                difference = i128::from(first) - i128::from(second);
            }
            if are_strings && (difference != 0 || first == 0) {
                break;
            }
        }
        // Only the sign is defined, and of `bcmp` not even that. Unknown bits cannot say "anything but 0", so the
        // result is exact where no user could tell.
        let defined = if name == "bcmp" { Interest::WhetherZero } else { Interest::Sign };
        let sign = 1 << (lane.bits() - 1);
        let unknown = match difference {
            _ if self.role == Role::After || difference == 0 || site.interest <= defined => 0,
            _ if defined == Interest::Sign => lane.mask() & !sign,
            _ => lane.mask(),
        };
        let example = if defined == Interest::Sign { difference.signum() } else { (difference != 0).into() };
        Ok(Scalar { unknown, ..Scalar::of(example as u128) })
    }
}

fn after(pointer: Scalar, bytes: u64) -> Scalar {
    Scalar { bits: pointer.bits + u128::from(bytes), ..pointer }
}
