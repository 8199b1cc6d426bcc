//! What a register holds, and why a run may stop.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use inkpass_llvm::ir::FloatFormat;

/// An object in memory. 0 is none; those below [`FIRST_LOCAL`] are part of the input.
pub(crate) type ObjectId = u32;

/// The first object that a run makes for itself. Such an object's address is the compiler's choice.
pub(crate) const FIRST_LOCAL: ObjectId = 1 << 16;

/// The type of a [`Scalar`]. Vectors, aggregates and integers of over 128 bits are several in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Int(u32),
    Float(FloatFormat),
    Pointer(u32),
}

impl Lane {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Pointer(bits) => bits,
            Self::Float(format) => format.bits(),
        }
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    pub(crate) fn mask(self) -> u128 {
        mask(self.bits())
    }
}

/// One number or pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    /// Where bits are unknown, one of the values that they may have.
    pub(crate) bits: u128,
    /// The bits that are `undef`. In the first version, also all that the language leaves to choice.
    pub(crate) unknown: u128,
    /// What a pointer points into, or an integer is an address in.
    pub(crate) object: ObjectId,
    /// In the first version, also a value that may be poison.
    pub(crate) is_poison: bool,
}

impl Scalar {
    pub(crate) const POISON: Self = Self { bits: 0, unknown: 0, object: 0, is_poison: true };

    pub(crate) fn of(bits: u128) -> Self {
        Self { bits, ..Self::default() }
    }

    pub(crate) fn undef(lane: Lane) -> Self {
        Self { unknown: lane.mask(), ..Self::default() }
    }

    pub(crate) fn is_known(self) -> bool {
        !self.is_poison && self.unknown == 0
    }

    /// The least and greatest value, read as unsigned.
    pub(crate) fn bounds(self) -> (u128, u128) {
        (self.bits & !self.unknown, self.bits | self.unknown)
    }
}

/// Why a run gives no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The program does what LLVM leaves undefined. In the first version, it may do so for some choice.
    Undefined(&'static str),
    /// The executor cannot tell what happens.
    Unknown(Cow<'static, str>),
    /// A bound on steps or memory is reached.
    Limit(&'static str),
}

pub(crate) type Result<T, E = Stop> = std::result::Result<T, E>;

pub(crate) fn not_modelled(what: impl std::fmt::Display) -> Stop {
    Stop::Unknown(format!("{what} is not modelled").into())
}

pub(crate) fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits.min(128)).unwrap_or(0)
}

/// `value`, which has this many bits, read as signed.
pub(crate) fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// A hash that is the same on every run, with its bits well mixed.
pub(crate) fn digest(value: impl Hash) -> u64 {
    mix(rustc_hash::FxBuildHasher.hash_one(value))
}

/// The finalizer of SplitMix64.
pub(crate) fn mix(mut word: u64) -> u64 {
    word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
