//! LLVM's value tracking.

use super::freshness::Manager;
use super::subject::{subject_analysis, with_pair};
use crate::enums::ValueProperty;
use crate::ffi::Sink;
use crate::ir::{BigUint, Instruction, TypeKind, Value};

/// The nearest dominators whose branches count. With no limit, a question about each block would take quadratic time.
const DOMINATORS: u32 = 32;

#[repr(C)]
struct Place<'ir>(Manager<'ir>, Instruction<'ir>, u32);

unsafe extern "C" {
    fn ink_known_bits<'ir>(place: Place<'ir>, value: Value<'ir>, to: Sink<'_>) -> u32;
    fn ink_sign_bits<'ir>(place: Place<'ir>, value: Value<'ir>) -> u32;
    fn ink_has_property<'ir>(place: Place<'ir>, value: Value<'ir>, property: ValueProperty) -> bool;
}

/// The bits of an integer or pointer that are the same whenever it is not poison; of a vector, in every element.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KnownBits {
    /// How many bits there are.
    pub width: u32,
    /// The mask of those that are 0.
    pub zeros: BigUint,
    /// The mask of those that are 1.
    pub ones: BigUint,
}

impl KnownBits {
    /// How many of the lowest bits are 0.
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones() as u32
    }

    /// How many of the highest bits are 0.
    pub fn leading_zeros(&self) -> u32 {
        (0..self.width).rev().take_while(|&bit| self.zeros.bit(bit.into())).count() as u32
    }

    /// The value, if every bit is known.
    pub fn constant(&self) -> Option<&BigUint> {
        (self.zeros.count_ones() + self.ones.count_ones() == u64::from(self.width)).then_some(&self.ones)
    }
}

subject_analysis! {
    /// What LLVM can tell about one value at a place, from how it is computed and from the branches and
    /// `llvm.assume`s that lead there. Of a vector, it tells what holds for every element.
    ///
    /// The place is the value's own instruction, or one that may use it. Nothing is known at any other, in unreachable
    /// code, or while edits have left the function invalid.
    ValueFacts
}

fn has_bits(value: Value<'_>) -> bool {
    matches!(value.ty().scalar().kind(), TypeKind::Integer | TypeKind::Pointer)
}

fn is_integer(value: Value<'_>) -> bool {
    value.ty().scalar().kind() == TypeKind::Integer
}

impl<'ir> ValueFacts<'ir> {
    fn place(&self, value: Value<'ir>, at: Instruction<'ir>) -> Option<Place<'ir>> {
        let manager = self.0.manager()?;
        self.0.holds_at(value, at).then_some(Place(manager, at, DOMINATORS))
    }

    /// `fits` is whether the value's type can have the property.
    fn has(&self, value: Value<'ir>, at: Instruction<'ir>, fits: bool, property: ValueProperty) -> bool {
        // SAFETY: the function is valid, the place reachable, and the value of a type that LLVM expects.
        fits && self.place(value, at).is_some_and(|place| unsafe { ink_has_property(place, value, property) })
    }

    /// The known bits of an integer or pointer.
    pub fn known_bits(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> Option<KnownBits> {
        let place = self.place(value, at.into()).filter(|_| has_bits(value))?;
        // SAFETY: as in `has`.
        let (width, zeros, ones) = with_pair(|to| unsafe { ink_known_bits(place, value, to) });
        Some(KnownBits { width, zeros, ones })
    }

    /// How many of an integer's highest bits are equal: at least 1.
    pub fn sign_bits(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> Option<u32> {
        let place = self.place(value, at.into()).filter(|_| is_integer(value))?;
        // SAFETY: as in `has`.
        Some(unsafe { ink_sign_bits(place, value) })
    }

    /// A power of two that a pointer is a multiple of: at least 1, and at most LLVM's greatest alignment.
    pub fn alignment(&self, pointer: Value<'ir>, at: impl Into<Instruction<'ir>>) -> Option<u64> {
        pointer.ty().scalar().address_space()?;
        Some(1 << self.known_bits(pointer, at)?.trailing_zeros().min(32))
    }

    /// Whether an integer is not 0, or a pointer not null, unless it is poison.
    pub fn is_non_zero(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        self.has(value, at.into(), has_bits(value), ValueProperty::NonZero)
    }

    /// Whether an integer's sign bit is 0, unless it is poison.
    pub fn is_non_negative(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        self.has(value, at.into(), is_integer(value), ValueProperty::NonNegative)
    }

    /// Whether an integer has exactly one bit set, unless it is poison.
    pub fn is_power_of_two(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        self.has(value, at.into(), is_integer(value), ValueProperty::PowerOfTwo)
    }

    /// Whether no part of the value is poison.
    pub fn is_not_poison(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        self.has(value, at.into(), value.ty().is_sized(), ValueProperty::NotPoison)
    }

    /// Whether no part of the value is `undef` or poison, so that it needs no `freeze`.
    pub fn is_well_defined(&self, value: Value<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        self.has(value, at.into(), value.ty().is_sized(), ValueProperty::NotUndefOrPoison)
    }
}
