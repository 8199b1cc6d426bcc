//! Conversions.

use inkpass_llvm::ir::{Flags, FloatFormat, Opcode};
use rustc_apfloat::{Float, Status};

use super::float::{self, Licence, NAN, with_format};
use crate::value::{Lane, Scalar, mask, signed};

/// Any cast but `bitcast`. One between pointers and integers is `zext` or `trunc` here.
pub(crate) fn cast(opcode: Opcode, licence: Licence, from: Lane, to: Lane, x: Scalar) -> Scalar {
    let (flags, bits) = (licence.flags, from.bits());
    if x.is_poison || (flags.contains(Flags::NON_NEGATIVE) && x.bounds().1 >> (bits - 1) != 0) {
        return Scalar::POISON;
    }
    match (from, to) {
        (Lane::Float(from), Lane::Float(to)) => {
            let result = float::narrow(to, float::widen(from, x.bits));
            let is_loose = flags.contains(Flags::CONTRACT) && float::is_inexact(&result);
            float::finish(from, to, licence, &[x], result.value, is_loose)
        }
        (Lane::Float(from), _) => match to_integer(from, to.bits(), opcode == Opcode::FPToSI, x.bits) {
            (value, true) if x.unknown == 0 && float::classes(from, x) & NAN == 0 => Scalar::of(value),
            _ => Scalar::POISON,
        },
        (_, Lane::Float(format)) => {
            let value = with_format!(format, F => match opcode {
                Opcode::SIToFP => F::from_i128(signed(x.bits, bits)).value.to_bits(),
                _ => F::from_u128(x.bits).value.to_bits(),
            });
            Scalar { unknown: if x.unknown == 0 { 0 } else { to.mask() }, ..Scalar::of(value) }
        }
        _ => resize(opcode == Opcode::SExt, flags, bits, to.bits(), x),
    }
}

fn resize(extends_sign: bool, flags: Flags, from: u32, to: u32, x: Scalar) -> Scalar {
    let ((ones, maybe), with_sign) = (x.bounds(), mask(from) & !mask(to - 1));
    let keeps_sign = maybe & with_sign == 0 || ones & with_sign == with_sign;
    if (flags.contains(Flags::NUW) && maybe & !mask(to) != 0) || (flags.contains(Flags::NSW) && !keeps_sign) {
        return Scalar::POISON;
    }
    let apply = |value| mask(to) & if extends_sign { signed(value, from) as u128 } else { value };
    Scalar { unknown: apply(x.unknown), ..Scalar::of(apply(x.bits)) }
}

/// The nearest integer of the type towards zero, and whether the number is in range.
fn to_integer(format: FloatFormat, bits: u32, is_signed: bool, x: u128) -> (u128, bool) {
    let number = float::widen(format, x);
    let result =
        if is_signed { number.to_i128(bits as usize).map(|it| it as u128) } else { number.to_u128(bits as usize) };
    (result.value & mask(bits), !result.status.contains(Status::INVALID_OP))
}

/// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
pub(crate) fn saturate(format: FloatFormat, bits: u32, is_signed: bool, x: Scalar) -> Scalar {
    match x {
        _ if x.is_poison => Scalar::POISON,
        _ if float::classes(format, x) & !NAN == 0 => Scalar::of(0),
        _ => Scalar {
            unknown: if x.unknown == 0 { 0 } else { mask(bits) },
            ..Scalar::of(to_integer(format, bits, is_signed, x.bits).0)
        },
    }
}

/// Reads the bits of `from`, the lowest first, as the lanes `to`. Those beyond its end are 0.
pub(crate) fn regroup(from: &[(Lane, Scalar)], to: impl Iterator<Item = Lane>) -> Vec<Scalar> {
    let (mut index, mut used, mut result) = (0, 0, Vec::new());
    for lane in to {
        let (mut value, mut filled) = (Scalar::default(), 0);
        while let Some(&(source_lane, source)) = from.get(index).filter(|_| filled < lane.bits()) {
            let count = (lane.bits() - filled).min(source_lane.bits() - used);
            value.bits |= (source.bits >> used & mask(count)) << filled;
            value.unknown |= (source.unknown >> used & mask(count)) << filled;
            value.is_poison |= source.is_poison;
            (filled, used) = (filled + count, used + count);
            if used == source_lane.bits() {
                (index, used) = (index + 1, 0);
            }
        }
        result.push(if value.is_poison { Scalar::POISON } else { value });
    }
    result
}
