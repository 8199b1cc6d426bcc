//! Computing with pointers, and going through them.

use inkpass_llvm::ir::{Flags, IntPredicate};

use super::input::{ARENA, Wish};
use super::machine::Machine;
use super::memory::{Home, Object};
use super::page::{self, Byte};
use super::races::Touch;
use super::version::Role;
use crate::arithmetic::{cast, integer};
use crate::program::aliasing::Tag;
use crate::program::code::{Access, Address};
use crate::value::{FIRST_LOCAL, Lane, ObjectId, Result, Scalar, Stop, mask, not_modelled, signed};

/// No object lies this close to null.
const NEAR_NULL: u128 = 1 << 16;

pub(super) const LEFT_BEHIND: Stop = Stop::Undefined("a `tail` call reaches its caller's stack");

/// An object and an offset in it.
pub(super) type Place = (ObjectId, u64);

impl<'p> Machine<'p, '_> {
    /// `address` as a pointer into whatever lies there.
    pub(super) fn pointer_to(&self, address: Scalar) -> Scalar {
        let memory = &self.trace.memory;
        let object = match address.object {
            _ if !address.is_known() => None,
            object @ 1.. if memory.object(object).reaches(address.bits) => Some(object),
            // Out of bounds, it is wherever the compiler has put things.
            object if object >= FIRST_LOCAL && self.role == Role::Before => return Scalar::POISON,
            _ => self
                .input
                .object_at(address.bits)
                .or(memory.local_at(address.bits).filter(|_| self.role == Role::After)),
        };
        Scalar { object: object.unwrap_or(0), ..address }
    }

    /// One lane of a `getelementptr`.
    pub(super) fn address(&mut self, address: &Address, lane: u32) -> Result<Scalar> {
        let Address { pointer, indices, flags } = address;
        let (mut at, bits) = (self.chosen(pointer.first + lane * pointer.stride)?, pointer.lane.bits());
        let (is_bounded, is_unsigned) = (flags.contains(Flags::IN_BOUNDS), flags.contains(Flags::NUW));
        let is_signed = is_bounded || flags.contains(Flags::NUSW);
        let object = (at.object != 0).then(|| self.trace.memory.object(at.object));
        let is_in_arena = self.input.is_in_arena(at.object);
        let is_inside = |address: u128| match object {
            Some(_) if is_in_arena => ARENA.contains(&address),
            Some(object) => object.reaches(address),
            None => address >= NEAR_NULL,
        };
        for &(index, stride) in indices {
            let value = self.chosen(index.first + lane * index.stride)?;
            let value = self.number(index.lane, value);
            if at.is_poison || value.is_poison || ((value.unknown | at.unknown) != 0 && !flags.is_empty()) {
                return Ok(Scalar::POISON);
            }
            let wide = signed(value.bits, index.lane.bits());
            let count = signed(wide as u128 & mask(bits), bits);
            let offset = count.wrapping_mul(stride.into());
            let next = (at.bits as i128).wrapping_add(offset);
            let fits = |it: i128| (0..=mask(bits) as i128).contains(&it);
            let as_unsigned =
                (count as u128 & mask(bits)).checked_mul(stride.into()).and_then(|it| it.checked_add(at.bits));
            let wraps_signed = count != wide || signed(offset as u128 & mask(bits), bits) != offset || !fits(next);
            let wraps_unsigned = value.bits > mask(bits) || as_unsigned.is_none_or(|it| it > mask(bits));
            let strays = offset != 0 && !(is_inside(at.bits) && is_inside(next as u128));
            if (is_signed && wraps_signed)
                || (is_unsigned && wraps_unsigned)
                || (is_bounded && strays && !(object.is_none() && self.frame.code.allows_null))
            {
                return Ok(Scalar::POISON);
            }
            at.bits = next as u128 & mask(bits);
            if value.unknown | at.unknown != 0 {
                at = Scalar { unknown: mask(bits), ..Scalar::of(at.bits) };
            }
        }
        Ok(at)
    }

    /// `icmp`, of which either operand may be an address.
    pub(super) fn compare(&self, predicate: IntPredicate, flags: Flags, lane: Lane, x: Scalar, y: Scalar) -> Scalar {
        let exact = integer::compare(predicate, flags, lane.bits(), x, y);
        if self.role == Role::After || x.object.max(y.object) < FIRST_LOCAL {
            return exact;
        }
        let object = |it: Scalar| (it.object != 0).then(|| self.trace.memory.object(it.object));
        // The end of one object may be the start of another, and so may one that is dead or has no identity.
        let is_apart = |it: Scalar| match object(it) {
            Some(object) => object.is_live && object.reaches(it.bits) && object.reaches(it.bits + 1),
            None => it == Scalar::of(0),
        };
        let may_merge = |it: Option<Object<'_>>| matches!(it, Some(Object { home: Home::Global(it), .. }) if it.variable().is_none_or(|it| it.may_merge));
        let is_equality = matches!(predicate, IntPredicate::EQ | IntPredicate::NE);
        let is_decided = match object(x).filter(|_| x.object == y.object) {
            Some(both) => is_equality || (both.reaches(x.bits) && both.reaches(y.bits)),
            None if [x, y].contains(&Scalar::of(0)) => {
                let (address, _) = if x.object == 0 { (y, x) } else { (x, y) };
                !integer::is_signed(predicate) && object(address).is_some_and(|it| it.reaches(address.bits))
            }
            None => is_equality && is_apart(x) && is_apart(y) && !(may_merge(object(x)) && may_merge(object(y))),
        };
        if is_decided {
            exact
        } else {
            integer::compare(predicate, flags, lane.bits(), self.number(lane, x), self.number(lane, y))
        }
    }

    /// Where `pointer` leads, if `length` bytes can be accessed there.
    pub(super) fn place(&self, pointer: Scalar, length: u64, alignment: u64) -> Result<Place> {
        if !pointer.is_known() {
            return Err(Stop::Undefined("an access through a pointer that is poison or `undef`"));
        }
        let pointer = match pointer.object {
            0 => self.pointer_to(pointer),
            object if self.input.is_in_arena(object) && ARENA.contains(&pointer.bits) => {
                let part = self.input.object_at(pointer.bits).filter(|&it| self.input.is_in_arena(it));
                Scalar {
                    object: part.ok_or_else(|| not_modelled("memory far from where the input's pointers lead"))?,
                    ..pointer
                }
            }
            _ => pointer,
        };
        if pointer.object == 0 {
            let is_null = pointer.bits < NEAR_NULL && !self.frame.code.allows_null;
            return Err(if is_null {
                Stop::Undefined("an access through null")
            } else {
                not_modelled("an address that is in no object")
            });
        }
        let object = self.trace.memory.object(pointer.object);
        if !object.reaches(pointer.bits) || !object.reaches(pointer.bits + u128::from(length)) {
            return Err(Stop::Undefined("an access outside its object"));
        }
        let is_by_luck = self.role == Role::Before && alignment > object.alignment;
        if is_by_luck || pointer.bits & u128::from(alignment - 1) != 0 {
            return Err(Stop::Undefined("an access that is not aligned"));
        }
        Ok((pointer.object, pointer.bits as u64 - object.base))
    }

    /// Whether an object is in a frame of the running work-item. What a builtin points to is kept on the stack too.
    pub(super) fn is_in_frame(&self, id: ObjectId) -> bool {
        matches!(self.trace.memory.object(id).home, Home::Stack) && self.grid.as_ref().is_none_or(|it| it.owns(id))
    }

    fn is_left_behind(&self, id: ObjectId) -> bool {
        self.frame.left_behind.contains(&id) && self.is_in_frame(id)
    }

    pub(super) fn read_bytes(&mut self, (id, offset): Place, to: &mut [Byte], tag: &'p Tag) -> Result<()> {
        let object = self.trace.memory.object(id);
        match object.home {
            _ if self.is_left_behind(id) => return Err(LEFT_BEHIND),
            _ if object.is_live => {}
            Home::Stack if self.role == Role::After => {
                to.fill(Byte::Poison);
                return Ok(());
            }
            _ => return Err(Stop::Undefined("an access to an object that is dead")),
        }
        if self.role == Role::Before {
            self.claims.add(id, offset, to.len() as u64, (tag, false))?;
            self.exposed.note(object.home, (id, offset), to.len());
        }
        if self.read_on_grid((id, offset), to)? {
            return Ok(());
        }
        self.trace.memory.read(id, offset, to, self.input)
    }

    pub(super) fn write_bytes(&mut self, (id, offset): Place, from: &[Byte], tag: &'p Tag) -> Result<()> {
        let object = self.trace.memory.object(id);
        let is_older = id < self.frame.first_writable
            || (self.frame.first_writable != 0 && matches!(object.home, Home::Global(_)));
        match object {
            _ if !object.is_live => return Err(Stop::Undefined("an access to an object that is dead")),
            _ if self.is_left_behind(id) => return Err(LEFT_BEHIND),
            _ if object.is_constant() => return Err(Stop::Undefined("a write to a constant")),
            _ if is_older => return Err(Stop::Undefined("a write in a function that has promised to make none")),
            _ => {}
        }
        if self.role == Role::Before {
            self.claims.add(id, offset, from.len() as u64, (tag, true))?;
            self.exposed.note(object.home, (id, offset), from.len());
        }
        if !matches!(object.home, Home::Stack) {
            self.trace.writes.push((id, offset..offset + from.len() as u64, self.location()));
        }
        self.touch_on_grid((id, offset), from.len(), Touch::Write)?;
        self.trace.memory.write(id, offset, from, self.input)
    }

    pub(super) fn read_scalar(&mut self, place: Place, lane: Lane, tag: &'p Tag, wish: Wish<'_>) -> Result<Scalar> {
        let bytes = &mut [Byte::UNDEF; 16][..lane.bytes()];
        self.read_bytes(place, bytes, tag)?;
        if bytes.iter().any(|it| matches!(it, Byte::Lazy { .. })) {
            self.input.settle(bytes, lane, wish)?;
        }
        let value = page::join(bytes, |object| self.role == Role::Before && object >= FIRST_LOCAL);
        Ok(match lane {
            Lane::Float(_) => self.number(lane, value),
            // The spare bits of an `i1` are 0 if it was stored as one. Otherwise the load may give anything.
            _ if value.bits & !lane.mask() != 0 && self.role == Role::Before => Scalar::POISON,
            _ => Scalar { bits: value.bits & lane.mask(), unknown: value.unknown & lane.mask(), ..value },
        })
    }

    pub(super) fn write_scalar(&mut self, place: Place, lane: Lane, mut value: Scalar, tag: &'p Tag) -> Result<()> {
        if self.role == Role::Before {
            value.unknown |= mask(lane.bytes() as u32 * 8) & !lane.mask();
        }
        let mut bytes = [Byte::UNDEF; 16];
        for (to, byte) in bytes.iter_mut().zip(page::split(lane, value)) {
            *to = byte;
        }
        self.write_bytes(place, &bytes[..lane.bytes()], tag)
    }

    /// The lanes and offsets by which the value of an access lies in memory.
    fn packed_bytes(access: &Access) -> impl Iterator<Item = (Lane, u64)> {
        let bits = access.shape.lanes().map(Lane::bits).sum::<u32>();
        (0..bits).step_by(8).map(move |low| (Lane::Int((bits - low).min(8)), u64::from(low / 8)))
    }

    /// Leaves the value in the registers from `result` on.
    pub(super) fn load(&mut self, access: &'p Access, result: u32) -> Result<()> {
        let pointer = self.get(access.pointer)?;
        let (object, start) = self.place(pointer, access.shape.size, access.alignment)?;
        let wish =
            Wish { hints: self.frame.code.hints_for(result), promise: access.promise.as_ref(), is_exclusive: false };
        if access.shape.is_packed {
            let mut bytes = Vec::new();
            for (lane, offset) in Self::packed_bytes(access) {
                bytes.push((lane, self.read_scalar((object, start + offset), lane, &access.tag, Wish::default())?));
            }
            self.set_all(result, cast::regroup(&bytes, access.shape.lanes()));
            return Ok(());
        }
        for (&(lane, offset), register) in access.shape.leaves.iter().zip(result..) {
            let value = self.read_scalar((object, start + offset), lane, &access.tag, wish)?;
            self.set(register, value);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, access: &'p Access, value: u32) -> Result<()> {
        let (pointer, shape) = (self.get(access.pointer)?, &access.shape);
        let (object, start) = self.place(pointer, shape.size, access.alignment)?;
        if shape.is_packed {
            let lanes: Vec<_> = shape.lanes().zip(self.get_all(value, shape.len())?).collect();
            let bytes = cast::regroup(&lanes, Self::packed_bytes(access).map(|it| it.0));
            for ((lane, offset), byte) in Self::packed_bytes(access).zip(bytes) {
                self.write_scalar((object, start + offset), lane, byte, &access.tag)?;
            }
            return Ok(());
        }
        if self.role == Role::Before && shape.lanes().map(|it| it.bytes() as u64).sum::<u64>() != shape.size {
            // A store may do as it likes with the padding.
            self.spend(shape.size / 8)?;
            self.write_bytes((object, start), &vec![Byte::UNDEF; shape.size as usize], &access.tag)?;
        }
        for (&(lane, offset), operand) in shape.leaves.iter().zip(value..) {
            let scalar = self.get(operand)?;
            self.write_scalar((object, start + offset), lane, scalar, &access.tag)?;
        }
        Ok(())
    }
}
