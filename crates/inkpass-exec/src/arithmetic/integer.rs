//! The instructions on integers of up to 128 bits.

use inkpass_llvm::ir::{Flags, IntPredicate, Opcode};

use crate::value::{Result, Scalar, Stop, mask, signed};

/// Whether `add`, `sub` or `mul` of these overflows as unsigned, and as signed.
pub(crate) fn overflows(opcode: Opcode, bits: u32, x: u128, y: u128) -> (bool, bool) {
    let (sx, sy) = (signed(x, bits), signed(y, bits));
    let (unsigned, exact) = match opcode {
        Opcode::Add => (x.checked_add(y), sx.checked_add(sy)),
        Opcode::Sub => (x.checked_sub(y), sx.checked_sub(sy)),
        _ => (x.checked_mul(y), sx.checked_mul(sy)),
    };
    (unsigned.is_none_or(|it| it > mask(bits)), exact.is_none_or(|it| signed(it as u128 & mask(bits), bits) != it))
}

pub(crate) fn binary(opcode: Opcode, flags: Flags, bits: u32, x: Scalar, y: Scalar) -> Result<Scalar> {
    let result = match opcode {
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => divide(opcode, flags, bits, x, y)?,
        _ if x.is_poison || y.is_poison => None,
        Opcode::And | Opcode::Or | Opcode::Xor => bitwise(opcode, flags, x, y),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(opcode, flags, bits, x, y),
        _ => wrapping(opcode, flags, bits, x, y),
    };
    let Some((value, unknown)) = result else { return Ok(Scalar::POISON) };
    Ok(Scalar { unknown: unknown & mask(bits), ..Scalar::of(value & mask(bits)) })
}

/// The bits and the unknown bits of a result. None for poison.
type Bits = Option<(u128, u128)>;

fn wrapping(opcode: Opcode, flags: Flags, bits: u32, x: Scalar, y: Scalar) -> Bits {
    let doubt = x.unknown | y.unknown;
    if flags.intersects(Flags::NUW | Flags::NSW) {
        let (unsigned, as_signed) = if doubt == 0 { overflows(opcode, bits, x.bits, y.bits) } else { (true, true) };
        if (unsigned && flags.contains(Flags::NUW)) || (as_signed && flags.contains(Flags::NSW)) {
            return None;
        }
    }
    // A bit of the result depends on none above it. In a product, the other factor's zeros push the doubt up.
    let upwards = |lowest: u32| u128::MAX.checked_shl(lowest).unwrap_or(0);
    let lowest_in_product = |a: Scalar, b: Scalar| a.unknown.trailing_zeros() + b.bounds().1.trailing_zeros();
    Some(match opcode {
        Opcode::Add => (x.bits.wrapping_add(y.bits), upwards(doubt.trailing_zeros())),
        Opcode::Sub => (x.bits.wrapping_sub(y.bits), upwards(doubt.trailing_zeros())),
        _ => (x.bits.wrapping_mul(y.bits), upwards(lowest_in_product(x, y).min(lowest_in_product(y, x)))),
    })
}

fn bitwise(opcode: Opcode, flags: Flags, x: Scalar, y: Scalar) -> Bits {
    let ((x_ones, x_maybe), (y_ones, y_maybe)) = (x.bounds(), y.bounds());
    match opcode {
        Opcode::And => Some((x.bits & y.bits, (x_maybe & y_maybe) ^ (x_ones & y_ones))),
        Opcode::Or if flags.contains(Flags::DISJOINT) && x_maybe & y_maybe != 0 => None,
        Opcode::Or => Some((x.bits | y.bits, (x_maybe | y_maybe) ^ (x_ones | y_ones))),
        _ => Some((x.bits ^ y.bits, x.unknown | y.unknown)),
    }
}

fn shift(opcode: Opcode, flags: Flags, bits: u32, x: Scalar, y: Scalar) -> Bits {
    if y.bounds().1 >= bits.into() || (y.unknown != 0 && !flags.is_empty()) {
        return None;
    }
    let (amount, (ones, maybe)) = (y.bits as u32, x.bounds());
    let apply = |value: u128| match opcode {
        Opcode::Shl => value << amount,
        Opcode::LShr => value >> amount,
        _ => (signed(value, bits) >> amount) as u128,
    };
    let highest = |count: u32| mask(bits) & !mask(bits - count);
    let keeps_sign = maybe & highest(amount + 1) == 0 || ones & highest(amount + 1) == highest(amount + 1);
    let breaks_promise = (flags.contains(Flags::NUW) && maybe & highest(amount) != 0)
        || (flags.contains(Flags::NSW) && amount > 0 && !keeps_sign)
        || (flags.contains(Flags::EXACT) && maybe & mask(amount) != 0);
    (!breaks_promise).then(|| (apply(x.bits), if y.unknown == 0 { apply(x.unknown) } else { u128::MAX }))
}

fn divide(opcode: Opcode, flags: Flags, bits: u32, x: Scalar, y: Scalar) -> Result<Bits> {
    if y.is_poison || y.bounds().0 == 0 {
        return Err(Stop::Undefined("a division by zero"));
    }
    let may_be_lowest = x.is_poison || (x.bits ^ 1 << (bits - 1)) & !x.unknown == 0;
    if matches!(opcode, Opcode::SDiv | Opcode::SRem) && may_be_lowest && y.bounds().1 == mask(bits) {
        return Err(Stop::Undefined("a signed division that overflows"));
    }
    let (sx, sy, is_known) = (signed(x.bits, bits), signed(y.bits, bits), x.unknown | y.unknown == 0);
    let (quotient, remainder) = match opcode {
        Opcode::UDiv | Opcode::URem => (x.bits / y.bits, x.bits % y.bits),
        _ => (sx.wrapping_div(sy) as u128, sx.wrapping_rem(sy) as u128),
    };
    if x.is_poison || (flags.contains(Flags::EXACT) && (remainder != 0 || !is_known)) {
        return Ok(None);
    }
    let value = if matches!(opcode, Opcode::UDiv | Opcode::SDiv) { quotient } else { remainder };
    Ok(Some((value, if is_known { 0 } else { u128::MAX })))
}

pub(crate) fn is_signed(predicate: IntPredicate) -> bool {
    matches!(predicate, IntPredicate::SGT | IntPredicate::SGE | IntPredicate::SLT | IntPredicate::SLE)
}

pub(crate) fn holds<T: Ord>(predicate: IntPredicate, x: T, y: T) -> bool {
    match predicate {
        IntPredicate::EQ => x == y,
        IntPredicate::NE => x != y,
        IntPredicate::UGT | IntPredicate::SGT => x > y,
        IntPredicate::UGE | IntPredicate::SGE => x >= y,
        IntPredicate::ULT | IntPredicate::SLT => x < y,
        IntPredicate::ULE | IntPredicate::SLE => x <= y,
    }
}

pub(crate) fn compare(predicate: IntPredicate, flags: Flags, bits: u32, mut x: Scalar, mut y: Scalar) -> Scalar {
    let (sign, doubt) = (1 << (bits - 1), x.unknown | y.unknown);
    if x.is_poison || y.is_poison || (flags.contains(Flags::SAME_SIGN) && ((x.bits ^ y.bits) | doubt) & sign != 0) {
        return Scalar::POISON;
    }
    if is_signed(predicate) {
        (x.bits, y.bits) = (x.bits ^ sign, y.bits ^ sign);
    }
    let ((x_least, x_most), (y_least, y_most)) = (x.bounds(), y.bounds());
    let is_decided = match predicate {
        IntPredicate::EQ | IntPredicate::NE => doubt == 0 || (x.bits ^ y.bits) & !doubt != 0,
        _ => holds(predicate, x_least, y_most) == holds(predicate, x_most, y_least),
    };
    Scalar { unknown: (!is_decided).into(), ..Scalar::of(holds(predicate, x.bits, y.bits).into()) }
}

/// What is known of a value that may be either.
pub(crate) fn either(x: Scalar, y: Scalar) -> Scalar {
    match x == y {
        true => x,
        false if x.is_poison || y.is_poison => Scalar::POISON,
        false if x.object != 0 || y.object != 0 => Scalar::POISON,
        false => Scalar { unknown: x.unknown | y.unknown | (x.bits ^ y.bits), ..x },
    }
}
