//! The instructions on floating-point numbers, and what every such operation leaves to choice.

use std::cmp::Ordering;

use inkpass_llvm::ir::{Flags, FloatFormat, FloatPredicate, Opcode};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Status, StatusAnd};

use crate::value::{Scalar, mask};

/// Evaluates `$body` with `$float` as the type of `$format`.
macro_rules! with_format {
    ($format:expr, $float:ident => $body:expr) => {{
        use rustc_apfloat::ieee;
        match $format {
            FloatFormat::Half => with_format!(@as $float = ieee::Half, $body),
            FloatFormat::BFloat => with_format!(@as $float = ieee::BFloat, $body),
            FloatFormat::Single => with_format!(@as $float = ieee::Single, $body),
            FloatFormat::Double => with_format!(@as $float = ieee::Double, $body),
            FloatFormat::X87 => with_format!(@as $float = ieee::X87DoubleExtended, $body),
            _ => with_format!(@as $float = ieee::Quad, $body),
        }
    }};
    (@as $float:ident = $ty:ty, $body:expr) => {{
        type $float = $ty;
        $body
    }};
}

pub(crate) use with_format;

// The bits of `nofpclass` and `llvm.is.fpclass`.
pub(crate) const SIGNALLING: u32 = 1;
pub(crate) const NAN: u32 = 0b11;
pub(crate) const INFINITE: u32 = 1 << 2 | 1 << 9;
pub(crate) const SUBNORMAL: u32 = 1 << 4 | 1 << 7;
pub(crate) const ZERO: u32 = 1 << 5 | 1 << 6;
const ANY: u32 = 0x3ff;

/// What an operation may do beyond IEEE 754.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Licence {
    pub(crate) flags: Flags,
    /// Whether `!fpmath` allows an error.
    pub(crate) is_inexact: bool,
    /// Whether the function may flush subnormal numbers.
    pub(crate) flushes: bool,
}

pub(crate) fn sign_bit(format: FloatFormat) -> u128 {
    1 << (format.bits() - 1)
}

/// The bits that differ between quiet NaNs.
fn nan_choices(format: FloatFormat) -> u128 {
    sign_bit(format) | with_format!(format, F => mask(F::PRECISION as u32 - 2))
}

fn class_of(format: FloatFormat, bits: u128) -> u32 {
    with_format!(format, F => {
        let number = F::from_bits(bits);
        let from_zero = match number {
            // The x87's format has spare encodings, on which LLVM and the processor disagree.
            _ if number.to_bits() != bits => return ANY,
            _ if number.is_signaling() => return SIGNALLING,
            _ if number.is_nan() => return NAN - SIGNALLING,
            _ if number.is_zero() => 0,
            _ if number.is_denormal() => 1,
            _ if number.is_finite() => 2,
            _ => 3,
        };
        if number.is_negative() { 1 << (5 - from_zero) } else { 1 << (6 + from_zero) }
    })
}

/// The classes that `x` may be in.
pub(crate) fn classes(format: FloatFormat, x: Scalar) -> u32 {
    let class = class_of(format, x.bits);
    match x.unknown {
        0 => class,
        unknown if unknown == sign_bit(format) => class | class_of(format, x.bits ^ unknown),
        unknown if class == NAN - SIGNALLING && unknown & !nan_choices(format) == 0 => class,
        _ => ANY,
    }
}

/// The classes that `nnan` and `ninf` rule out.
pub(crate) fn forbidden_classes(flags: Flags) -> u32 {
    let nan = if flags.contains(Flags::NO_NANS) { NAN } else { 0 };
    nan | if flags.contains(Flags::NO_INFINITIES) { INFINITE } else { 0 }
}

/// Whether `x` is poison, or `nnan` or `ninf` may make it so.
pub(crate) fn is_spoilt(format: FloatFormat, flags: Flags, x: Scalar) -> bool {
    let forbidden = forbidden_classes(flags);
    x.is_poison || (forbidden != 0 && classes(format, x) & forbidden != 0)
}

/// The result of `select`, `phi`, `fneg` and others that compute nothing, and so keep a NaN as it is.
pub(crate) fn pass_on(format: FloatFormat, flags: Flags, x: Scalar) -> Scalar {
    match x {
        _ if is_spoilt(format, flags, x) => Scalar::POISON,
        _ if flags.contains(Flags::NO_SIGNED_ZEROS) && classes(format, x) & ZERO != 0 => {
            Scalar { unknown: x.unknown | sign_bit(format), ..x }
        }
        _ => x,
    }
}

/// `value` as the result, in the format `to`, of an operation on `operands`. `is_loose` if it may well be another.
pub(crate) fn finish(
    from: FloatFormat,
    to: FloatFormat,
    licence: Licence,
    operands: &[Scalar],
    value: u128,
    is_loose: bool,
) -> Scalar {
    let flags = licence.flags;
    if operands.iter().any(|&it| is_spoilt(from, flags, it)) || is_spoilt(to, flags, Scalar::of(value)) {
        return Scalar::POISON;
    }
    let (class, mut given, mut is_doubtful) = (class_of(to, value), 0, false);
    for &operand in operands {
        let possible = classes(from, operand);
        given |= possible;
        is_doubtful |= operand.unknown != 0 && possible & !NAN != 0;
    }
    let ignores_sign = flags.contains(Flags::NO_SIGNED_ZEROS) && (given | class) & ZERO != 0;
    let is_any = is_loose
        || is_doubtful
        || given & SIGNALLING != 0
        || (licence.flushes && (given | class) & SUBNORMAL != 0)
        || flags.intersects(Flags::REASSOC | Flags::APPROXIMATE_FUNCTIONS);
    let unknown = match class {
        _ if is_any => mask(to.bits()),
        _ if class & NAN != 0 => nan_choices(to),
        // `1 / 0` may be either infinity.
        _ if ignores_sign && class & (ZERO | INFINITE) != 0 => sign_bit(to),
        _ => 0,
    };
    Scalar { unknown, ..Scalar::of(value) }
}

pub(crate) fn is_inexact<T>(result: &StatusAnd<T>) -> bool {
    result.status.contains(Status::INEXACT)
}

pub(crate) fn binary(opcode: Opcode, licence: Licence, format: FloatFormat, x: Scalar, y: Scalar) -> Scalar {
    let result = with_format!(format, F => {
        let (x, y) = (F::from_bits(x.bits), F::from_bits(y.bits));
        match opcode {
            Opcode::FAdd => x + y,
            Opcode::FSub => x - y,
            Opcode::FMul => x * y,
            Opcode::FDiv => x / y,
            _ => x.c_fmod(y),
        }
        .map(F::to_bits)
    });
    // A product that is fused into its user is never rounded. If it is exact, that changes nothing.
    let may_fuse = licence.flags.contains(Flags::CONTRACT) && matches!(opcode, Opcode::FMul | Opcode::FDiv);
    let may_invert = licence.flags.contains(Flags::ALLOW_RECIPROCAL) && opcode == Opcode::FDiv;
    let is_loose = may_invert || licence.is_inexact || (may_fuse && is_inexact(&result));
    finish(format, format, licence, &[x, y], result.value, is_loose)
}

/// Every other format fits this one.
pub(crate) fn widen(format: FloatFormat, bits: u128) -> Quad {
    with_format!(format, F => F::from_bits(bits).convert(&mut false).value)
}

pub(crate) fn narrow(format: FloatFormat, number: Quad) -> StatusAnd<u128> {
    with_format!(format, F => number.convert(&mut false).map(F::to_bits))
}

pub(crate) fn from_f64(format: FloatFormat, number: f64) -> u128 {
    narrow(format, widen(FloatFormat::Double, number.to_bits().into())).value
}

pub(crate) fn to_f64(format: FloatFormat, bits: u128) -> f64 {
    f64::from_bits(narrow(FloatFormat::Double, widen(format, bits)).value as u64)
}

pub(crate) fn compare(
    predicate: FloatPredicate,
    licence: Licence,
    format: FloatFormat,
    x: Scalar,
    y: Scalar,
) -> Scalar {
    use FloatPredicate::*;
    if is_spoilt(format, licence.flags, x) || is_spoilt(format, licence.flags, y) {
        return Scalar::POISON;
    }
    let holds = match with_format!(format, F => F::from_bits(x.bits).partial_cmp(&F::from_bits(y.bits))) {
        None => matches!(predicate, UNO | UEQ | UGT | UGE | ULT | ULE | UNE | PredicateTrue),
        Some(Ordering::Less) => matches!(predicate, ORD | OLT | OLE | ONE | ULT | ULE | UNE | PredicateTrue),
        Some(Ordering::Equal) => matches!(predicate, ORD | OEQ | OGE | OLE | UEQ | UGE | ULE | PredicateTrue),
        Some(Ordering::Greater) => matches!(predicate, ORD | OGT | OGE | ONE | UGT | UGE | UNE | PredicateTrue),
    };
    let is_doubtful = |it: Scalar| {
        let possible = classes(format, it);
        let is_one_number = possible != ANY && (it.unknown == 0 || possible == ZERO || possible & !NAN == 0);
        !is_one_number || (licence.flushes && possible & SUBNORMAL != 0)
    };
    let is_loose = licence.flags.contains(Flags::REASSOC) || is_doubtful(x) || is_doubtful(y);
    Scalar { unknown: is_loose.into(), ..Scalar::of(holds.into()) }
}
