//! The intrinsics on floating-point numbers, and the C library's functions that LLVM takes for them.

use inkpass_llvm::ir::{Flags, FloatFormat};
use rustc_apfloat::{Float, Round};

use super::float::{Licence, NAN, ZERO, classes, finish, from_f64, is_spoilt, pass_on, sign_bit, to_f64, with_format};
use crate::value::{Scalar, signed};

type Approximation = fn(f64, f64) -> f64;

/// Functions whose last bits differ from library to library, with how many operands each takes.
const APPROXIMATE: [(&str, usize, Approximation); 24] = [
    ("sin", 1, |x, _| libm::sin(x)),
    ("cos", 1, |x, _| libm::cos(x)),
    ("tan", 1, |x, _| libm::tan(x)),
    ("asin", 1, |x, _| libm::asin(x)),
    ("acos", 1, |x, _| libm::acos(x)),
    ("atan", 1, |x, _| libm::atan(x)),
    ("sinh", 1, |x, _| libm::sinh(x)),
    ("cosh", 1, |x, _| libm::cosh(x)),
    ("tanh", 1, |x, _| libm::tanh(x)),
    ("asinh", 1, |x, _| libm::asinh(x)),
    ("acosh", 1, |x, _| libm::acosh(x)),
    ("atanh", 1, |x, _| libm::atanh(x)),
    ("exp", 1, |x, _| libm::exp(x)),
    ("exp2", 1, |x, _| libm::exp2(x)),
    ("exp10", 1, |x, _| libm::exp10(x)),
    ("expm1", 1, |x, _| libm::expm1(x)),
    ("log", 1, |x, _| libm::log(x)),
    ("log2", 1, |x, _| libm::log2(x)),
    ("log10", 1, |x, _| libm::log10(x)),
    ("log1p", 1, |x, _| libm::log1p(x)),
    ("cbrt", 1, |x, _| libm::cbrt(x)),
    ("erf", 1, |x, _| libm::erf(x)),
    ("pow", 2, libm::pow),
    ("atan2", 2, libm::atan2),
];

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum Rounding {
    Down,
    Up,
    ToZero,
    ToEven,
    Away,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum FloatFunction {
    Negate,
    Abs,
    CopySign,
    Sqrt,
    Fma,
    MulAdd,
    Scale,
    PowerOfInteger,
    Round(Rounding),
    Extreme {
        is_max: bool,
        keeps_nan: bool,
    },
    /// An index into [`APPROXIMATE`].
    Approximate(usize),
}

impl FloatFunction {
    /// The function that has this name after `llvm.`, or in C for a `double`, and how many operands it takes.
    pub(crate) fn named(name: &str) -> Option<(Self, usize)> {
        Some(match name {
            "fabs" => (Self::Abs, 1),
            "copysign" => (Self::CopySign, 2),
            "sqrt" => (Self::Sqrt, 1),
            "fma" => (Self::Fma, 3),
            "fmuladd" => (Self::MulAdd, 3),
            "ldexp" => (Self::Scale, 2),
            "powi" => (Self::PowerOfInteger, 2),
            "floor" => (Self::Round(Rounding::Down), 1),
            "ceil" => (Self::Round(Rounding::Up), 1),
            "trunc" => (Self::Round(Rounding::ToZero), 1),
            "rint" | "nearbyint" | "roundeven" => (Self::Round(Rounding::ToEven), 1),
            "round" => (Self::Round(Rounding::Away), 1),
            "minnum" | "minimumnum" | "fmin" => (Self::Extreme { is_max: false, keeps_nan: false }, 2),
            "maxnum" | "maximumnum" | "fmax" => (Self::Extreme { is_max: true, keeps_nan: false }, 2),
            "minimum" => (Self::Extreme { is_max: false, keeps_nan: true }, 2),
            "maximum" => (Self::Extreme { is_max: true, keeps_nan: true }, 2),
            _ => {
                let index = APPROXIMATE.iter().position(|entry| entry.0 == name)?;
                (Self::Approximate(index), APPROXIMATE[index].1)
            }
        })
    }

    /// Whether its second operand is an `i32`.
    pub(crate) fn takes_integer(self) -> bool {
        matches!(self, Self::Scale | Self::PowerOfInteger)
    }

    /// The operands that it does not take are 0.
    pub(crate) fn apply(self, licence: Licence, format: FloatFormat, operands: [Scalar; 3]) -> Scalar {
        let ([x, y, z], sign) = (operands, sign_bit(format));
        let with_sign = |of: Scalar| Scalar {
            bits: x.bits & !sign | of.bits & sign,
            unknown: x.unknown & !sign | of.unknown & sign,
            ..x
        };
        let computed =
            |count: usize, value, is_loose| finish(format, format, licence, &operands[..count], value, is_loose);
        let (real, exponent) = (|it: Scalar| to_f64(format, it.bits), signed(y.bits, 32) as i32);
        match self {
            _ if operands.iter().any(|it| it.is_poison) => Scalar::POISON,
            Self::Negate => pass_on(format, licence.flags, Scalar { bits: x.bits ^ sign, ..x }),
            Self::Abs => pass_on(format, licence.flags, with_sign(Scalar::of(0))),
            Self::CopySign if is_spoilt(format, licence.flags, y) => Scalar::POISON,
            Self::CopySign => pass_on(format, licence.flags, with_sign(pass_on(format, licence.flags, y))),
            Self::Sqrt => {
                // A `double` has enough bits to round a narrower root correctly.
                let is_loose = format.bits() > 64 || licence.is_inexact || licence.flags.contains(Flags::CONTRACT);
                computed(1, from_f64(format, real(x).sqrt()), is_loose)
            }
            Self::Fma | Self::MulAdd => {
                let (fused, apart) = with_format!(format, F => {
                    let [x, y, z] = [x, y, z].map(|it| F::from_bits(it.bits));
                    (x.mul_add(y, z).value.to_bits(), ((x * y).value + z).value.to_bits())
                });
                computed(3, fused, (self == Self::MulAdd || licence.flags.contains(Flags::CONTRACT)) && fused != apart)
            }
            Self::Scale => {
                computed(1, with_format!(format, F => F::from_bits(x.bits).scalbn(exponent).to_bits()), y.unknown != 0)
            }
            Self::PowerOfInteger => computed(1, from_f64(format, libm::pow(real(x), exponent.into())), true),
            Self::Round(rounding) => computed(1, round(format, rounding, x.bits), false),
            Self::Extreme { is_max, keeps_nan } => {
                let mut result = computed(2, extreme(format, is_max, keeps_nan, x.bits, y.bits), false);
                if !keeps_nan && !result.is_poison && classes(format, x) | classes(format, y) == ZERO {
                    result.unknown |= sign;
                }
                result
            }
            Self::Approximate(index) => {
                let (_, count, function) = APPROXIMATE[index];
                computed(count, from_f64(format, function(real(x), real(y))), true)
            }
        }
    }
}

fn round(format: FloatFormat, rounding: Rounding, x: u128) -> u128 {
    let mode = match rounding {
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::ToZero => Round::TowardZero,
        Rounding::ToEven => Round::NearestTiesToEven,
        Rounding::Away => Round::NearestTiesToAway,
    };
    with_format!(format, F => F::from_bits(x).round_to_integral(mode).value.to_bits())
}

fn extreme(format: FloatFormat, is_max: bool, keeps_nan: bool, x: u128, y: u128) -> u128 {
    let is_nan = |bits| classes(format, Scalar::of(bits)) & NAN != 0;
    with_format!(format, F => match (F::from_bits(x), F::from_bits(y)) {
        (_, other) if !keeps_nan && is_nan(x) => other,
        (other, _) if !keeps_nan && is_nan(y) => other,
        (x, y) if is_max => x.maximum(y),
        (x, y) => x.minimum(y),
    }
    .to_bits())
}
