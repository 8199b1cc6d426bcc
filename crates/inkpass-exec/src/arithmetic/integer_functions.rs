//! The intrinsics on integers of up to 128 bits.

use inkpass_llvm::ir::Opcode;

use super::integer::overflows;
use crate::value::{Scalar, mask, signed};

/// Where there is a `bool`, it says whether the operands are signed.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum IntegerFunction {
    Min(bool),
    Max(bool),
    Order(bool),
    Saturating(Opcode, bool),
    Overflows(Opcode, bool),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelLeft,
    FunnelRight,
}

impl IntegerFunction {
    /// The intrinsic that has this name after `llvm.`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_signed = name.starts_with('s');
        Some(match name {
            "smin" | "umin" => Self::Min(is_signed),
            "smax" | "umax" => Self::Max(is_signed),
            "scmp" | "ucmp" => Self::Order(is_signed),
            "sadd.sat" | "uadd.sat" => Self::Saturating(Opcode::Add, is_signed),
            "ssub.sat" | "usub.sat" => Self::Saturating(Opcode::Sub, is_signed),
            "sshl.sat" | "ushl.sat" => Self::Saturating(Opcode::Shl, is_signed),
            "sadd.with.overflow" | "uadd.with.overflow" => Self::Overflows(Opcode::Add, is_signed),
            "ssub.with.overflow" | "usub.with.overflow" => Self::Overflows(Opcode::Sub, is_signed),
            "smul.with.overflow" | "umul.with.overflow" => Self::Overflows(Opcode::Mul, is_signed),
            "abs" => Self::Abs,
            "ctpop" => Self::CountOnes,
            "ctlz" => Self::LeadingZeros,
            "cttz" => Self::TrailingZeros,
            "bswap" => Self::SwapBytes,
            "bitreverse" => Self::ReverseBits,
            "fshl" => Self::FunnelLeft,
            "fshr" => Self::FunnelRight,
            _ => return None,
        })
    }

    /// The operands have `bits` bits, and the result `result_bits`. Those that the function does not take are 0.
    pub(crate) fn apply(self, bits: u32, result_bits: u32, operands: [Scalar; 3]) -> Scalar {
        let [x, y, z] = operands;
        let may_be_poison = match self {
            Self::Abs => y.bits != 0 && (x.bits ^ 1 << (bits - 1)) & !x.unknown == 0,
            Self::LeadingZeros | Self::TrailingZeros => y.bits != 0 && x.bounds().0 == 0,
            Self::Saturating(Opcode::Shl, _) => y.bounds().1 >= bits.into(),
            _ => false,
        };
        if may_be_poison || operands.iter().any(|it| it.is_poison) {
            return Scalar::POISON;
        }
        let unknown = match self {
            Self::SwapBytes | Self::ReverseBits | Self::FunnelLeft | Self::FunnelRight if z.unknown == 0 => {
                self.evaluate(bits, x.unknown, y.unknown, z.bits)
            }
            _ if x.unknown | y.unknown | z.unknown == 0 => 0,
            _ => u128::MAX,
        };
        let value = self.evaluate(bits, x.bits, y.bits, z.bits);
        Scalar { unknown: unknown & mask(result_bits), ..Scalar::of(value & mask(result_bits)) }
    }

    fn evaluate(self, bits: u32, x: u128, y: u128, z: u128) -> u128 {
        let order = |is_signed| if is_signed { signed(x, bits).cmp(&signed(y, bits)) } else { x.cmp(&y) };
        let (spare, amount) = (128 - bits, (z % u128::from(bits)) as u32);
        match self {
            Self::Min(is_signed) if order(is_signed).is_le() => x,
            Self::Max(is_signed) if order(is_signed).is_ge() => x,
            Self::Min(_) | Self::Max(_) => y,
            Self::Order(is_signed) => order(is_signed) as i128 as u128,
            Self::Saturating(opcode, is_signed) => saturate(opcode, is_signed, bits, x, y),
            Self::Overflows(opcode, false) => overflows(opcode, bits, x, y).0.into(),
            Self::Overflows(opcode, true) => overflows(opcode, bits, x, y).1.into(),
            Self::Abs => signed(x, bits).unsigned_abs(),
            Self::CountOnes => x.count_ones().into(),
            Self::LeadingZeros => (x.leading_zeros() - spare).into(),
            Self::TrailingZeros => x.trailing_zeros().min(bits).into(),
            Self::SwapBytes => x.swap_bytes() >> spare,
            Self::ReverseBits => x.reverse_bits() >> spare,
            Self::FunnelLeft if amount == 0 => x,
            Self::FunnelRight if amount == 0 => y,
            Self::FunnelLeft => x << amount | y >> (bits - amount),
            Self::FunnelRight => x << (bits - amount) | y >> amount,
        }
    }
}

fn saturate(opcode: Opcode, is_signed: bool, bits: u32, x: u128, y: u128) -> u128 {
    let (wrapped, (unsigned, as_signed)) = match opcode {
        Opcode::Add => (x.wrapping_add(y), overflows(opcode, bits, x, y)),
        Opcode::Sub => (x.wrapping_sub(y), overflows(opcode, bits, x, y)),
        _ => {
            let shifted = (x << y) & mask(bits);
            (shifted, (shifted >> y != x, signed(shifted, bits) >> y != signed(x, bits)))
        }
    };
    match is_signed {
        // A signed overflow always goes the way of the first operand.
        true if as_signed && signed(x, bits) < 0 => 1 << (bits - 1),
        true if as_signed => mask(bits - 1),
        false if unsigned && opcode == Opcode::Sub => 0,
        false if unsigned => mask(bits),
        _ => wrapped,
    }
}
