//! Memory's bytes, and the way between them and scalars.

use crate::value::{Lane, ObjectId, Scalar};

pub(crate) const PAGE: u64 = 32;

pub(crate) type Page = [Byte; PAGE as usize];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Byte {
    Data {
        bits: u8,
        unknown: u8,
    },
    Poison,
    /// The byte at `index` of an address in `object`, which has `length` bytes.
    Address {
        bits: u8,
        index: u8,
        length: u8,
        object: ObjectId,
    },
    /// Whatever the input has at this place. Nobody has looked yet, so it can still become a pointer or a number.
    Lazy {
        source: u16,
        offset: u32,
    },
}

impl Byte {
    pub(crate) const UNDEF: Self = Self::Data { bits: 0, unknown: u8::MAX };

    pub(crate) fn of(bits: u8) -> Self {
        Self::Data { bits, unknown: 0 }
    }
}

/// The bytes of `value`, the lowest first.
pub(crate) fn split(lane: Lane, value: Scalar) -> impl Iterator<Item = Byte> {
    let length = lane.bytes() as u8;
    (0..length).map(move |index| {
        let [bits, unknown] = [value.bits, value.unknown].map(|it| (it >> (8 * index)) as u8);
        match value.object {
            _ if value.is_poison => Byte::Poison,
            0 => Byte::Data { bits, unknown },
            object => Byte::Address { bits, index, length, object },
        }
    })
}

/// The scalar that `bytes` make, none of which is lazy. `hides` says whose address is unknown, for a part of one.
pub(crate) fn join(bytes: &[Byte], hides: impl Fn(ObjectId) -> bool) -> Scalar {
    let (mut value, mut hidden, mut is_whole) = (Scalar::default(), 0, true);
    for (place, &byte) in bytes.iter().enumerate() {
        let (bits, unknown) = match byte {
            Byte::Data { bits, unknown } => {
                is_whole = false;
                (bits, unknown)
            }
            Byte::Address { bits, index, length, object } => {
                is_whole &= (usize::from(index), usize::from(length)) == (place, bytes.len())
                    && (place == 0 || object == value.object);
                value.object = object;
                if hides(object) {
                    hidden |= 0xff << (8 * place);
                }
                (bits, 0)
            }
            Byte::Poison | Byte::Lazy { .. } => return Scalar::POISON,
        };
        value.bits |= u128::from(bits) << (8 * place);
        value.unknown |= u128::from(unknown) << (8 * place);
    }
    if is_whole { value } else { Scalar { unknown: value.unknown | hidden, object: 0, ..value } }
}
