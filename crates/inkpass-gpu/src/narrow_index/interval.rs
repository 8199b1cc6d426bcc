//! Interval arithmetic on integers of at most 64 bits.

use std::fmt;

use inkpass::analysis::Bounds;
use inkpass::ir::Opcode;

use super::operation::{Operation, Sign};

/// The numbers from `low` to `high`. One that describes a value of the IR reads it as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) low: i128,
    pub(super) high: i128,
}

impl Interval {
    pub(super) fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    /// Every value of a type.
    pub(super) fn full(bits: u32) -> Self {
        let half = 1_i128 << (bits - 1);
        Self::new(-half, half - 1)
    }

    pub(super) fn from_bounds(bounds: &Bounds, bits: u32) -> Self {
        let unsigned = Self::new(*bounds.unsigned.start(), *bounds.unsigned.end());
        Self::new(*bounds.signed.start(), *bounds.signed.end()).meet(unsigned.wrap(bits))
    }

    pub(super) fn contains(self, number: impl Into<i128>) -> bool {
        (self.low..=self.high).contains(&number.into())
    }

    fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// Whether extending the low 32 bits with `sign` gives each of these numbers back.
    pub(super) fn fits(self, sign: Sign) -> bool {
        self.is_within(if sign == Sign::Signed { Self::full(32) } else { Self::new(0, u32::MAX) })
    }

    /// Whether each is an amount that a `bits`-bit integer may be shifted by.
    pub(super) fn is_shift_amount(self, bits: u32) -> bool {
        self.is_within(Self::new(0, bits - 1))
    }

    /// The intersection; or `self` if that is empty, as it can be for poison or in code that never runs.
    pub(super) fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The values of a type that these numbers are congruent to.
    pub(super) fn wrap(self, bits: u32) -> Self {
        let signed = |number: i128| number << (128 - bits) >> (128 - bits);
        let wrapped = Self::new(signed(self.low), signed(self.high));
        let is_unbroken = self.high.checked_sub(self.low) == Some(wrapped.high - wrapped.low);
        if is_unbroken { wrapped } else { Self::full(bits) }
    }

    /// The numbers that these values of a type are, when read with `sign`.
    pub(super) fn read(self, sign: Sign, bits: u32) -> Self {
        let modulus = 1_i128 << bits;
        match sign {
            Sign::Unsigned if self.high < 0 => Self::new(self.low + modulus, self.high + modulus),
            Sign::Unsigned if self.low < 0 => Self::new(0, modulus - 1),
            _ => self,
        }
    }

    /// The results of an `operation` that is monotonic in each argument.
    fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Self {
        let row = |x| {
            let (a, b) = (operation(x, other.low), operation(x, other.high));
            Self::new(a.min(b), a.max(b))
        };
        row(self.low).hull(row(self.high))
    }

    fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    /// The least `2^n - 1` such that `-2^n..2^n` holds both intervals, and so any bitwise result.
    fn mask(self, other: Self) -> i128 {
        let both = self.hull(other);
        (1 << (128 - both.high.max(!both.low).leading_zeros())) - 1
    }

    /// What `operation` gives on `bits`-bit values, before wrapping. None if nothing is known.
    ///
    /// Results that are poison or undefined behaviour are left out.
    pub(super) fn apply(operation: Operation, a: Self, b: Self, bits: u32) -> Option<Self> {
        use Opcode::*;
        let unsigned = |interval: Self| interval.read(Sign::Unsigned, bits);
        let divisor = |interval: Self| Self::new(interval.low.max(1), interval.high.max(1));
        let opcode = match operation {
            Operation::Binary(opcode) => opcode,
            // The result is one of the operands, which says more where they may be negative.
            Operation::Min(sign) => {
                return Some(a.read(sign, bits).corners(b.read(sign, bits), i128::min).wrap(bits).meet(a.hull(b)));
            }
            Operation::Max(sign) => {
                return Some(a.read(sign, bits).corners(b.read(sign, bits), i128::max).wrap(bits).meet(a.hull(b)));
            }
            Operation::Select | Operation::Phi => return Some(a.hull(b)),
            Operation::Compare(_) => return None,
        };
        Some(match opcode {
            Add => a.corners(b, |x, y| x + y),
            Sub => a.corners(b, |x, y| x - y),
            Mul => a.corners(b, |x, y| x * y),
            Shl | LShr | AShr if !b.is_shift_amount(bits) => return None,
            Shl => a.corners(b, |x, y| x << y),
            LShr => unsigned(a).corners(b, |x, y| x >> y),
            AShr => a.corners(b, |x, y| x >> y),
            UDiv => unsigned(a).corners(divisor(unsigned(b)), |x, y| x / y),
            URem => Self::new(0, unsigned(a).high.min(divisor(unsigned(b)).high - 1)),
            SDiv if b.low >= 0 => a.corners(divisor(b), |x, y| x / y),
            SDiv if b.high < 0 => a.corners(b, |x, y| x / y),
            SDiv => Self::new(-a.magnitude(), a.magnitude()),
            SRem => {
                let limit = b.magnitude().max(1) - 1;
                Self::new(a.low.clamp(-limit, 0), a.high.clamp(0, limit))
            }
            And if a.low >= 0 && b.low >= 0 => Self::new(0, a.high.min(b.high)),
            And if a.low >= 0 => Self::new(0, a.high),
            And if b.low >= 0 => Self::new(0, b.high),
            Or if a.low >= 0 && b.low >= 0 => Self::new(a.low.max(b.low), a.mask(b).min(a.high + b.high)),
            Xor if a.low >= 0 && b.low >= 0 => Self::new(0, a.mask(b)),
            And | Or | Xor => Self::new(!a.mask(b), a.mask(b)),
            _ => return None,
        })
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { low, high } if low == high => write!(f, "is {low}"),
            _ if *self == Self::full(64) => f.write_str("may be anything"),
            Self { low, high } => write!(f, "may be {low} to {high}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 4;

    /// The result on four-bit values, unless it is poison or undefined.
    fn evaluate(operation: Operation, x: i128, y: i128) -> Option<i128> {
        use Opcode::*;
        let (ux, uy) = (x & 15, y & 15);
        let result = match operation {
            Operation::Binary(Shl | LShr | AShr) if uy >= 4 => return None,
            Operation::Binary(UDiv | URem | SDiv | SRem) if y == 0 => return None,
            Operation::Binary(Add) => x + y,
            Operation::Binary(Sub) => x - y,
            Operation::Binary(Mul) => x * y,
            Operation::Binary(Shl) => x << y,
            Operation::Binary(LShr) => ux >> y,
            Operation::Binary(AShr) => x >> y,
            Operation::Binary(UDiv) => ux / uy,
            Operation::Binary(URem) => ux % uy,
            Operation::Binary(SDiv) => x / y,
            Operation::Binary(SRem) => x % y,
            Operation::Binary(And) => x & y,
            Operation::Binary(Or) => x | y,
            Operation::Binary(Xor) => x ^ y,
            Operation::Min(Sign::Signed) => x.min(y),
            Operation::Max(Sign::Signed) => x.max(y),
            Operation::Min(Sign::Unsigned) => ux.min(uy),
            Operation::Max(Sign::Unsigned) => ux.max(uy),
            _ => return None,
        };
        Some(((result + 8) & 15) - 8)
    }

    #[test]
    fn every_four_bit_result_lies_in_its_interval() {
        use Opcode::*;
        let binary = [Add, Sub, Mul, Shl, LShr, AShr, UDiv, URem, SDiv, SRem, And, Or, Xor].map(Operation::Binary);
        let extremes = [Sign::Signed, Sign::Unsigned].map(|sign| [Operation::Min(sign), Operation::Max(sign)]);
        let intervals: Vec<_> = (-8..8).flat_map(|low| (low..8).map(move |high| Interval::new(low, high))).collect();
        for operation in binary.into_iter().chain(extremes.into_iter().flatten()) {
            for (&a, &b) in intervals.iter().flat_map(|a| intervals.iter().map(move |b| (a, b))) {
                let Some(range) = Interval::apply(operation, a, b, BITS).map(|it| it.wrap(BITS)) else { continue };
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    let is_inside = evaluate(operation, x, y).is_none_or(|result| range.contains(result));
                    assert!(is_inside, "{operation:?} of {x} in {a:?} and {y} in {b:?} is outside {range:?}");
                }
            }
        }
    }

    #[test]
    fn the_widest_operands_do_not_overflow_the_analysis() {
        let (any, amount) = (Interval::full(64), Interval::new(0, 63));
        for (opcode, other) in [(Opcode::Mul, any), (Opcode::Shl, amount), (Opcode::SDiv, any), (Opcode::Xor, any)] {
            assert_eq!(Interval::apply(Operation::Binary(opcode), any, other, 64).map(|it| it.wrap(64)), Some(any));
        }
    }
}
