//! The instructions on integers of over 128 bits, which lie in several scalars, the lowest first.

use inkpass_llvm::ir::{BigInt, BigUint, Flags, IntPredicate, Opcode};

use super::integer::{holds, is_signed};
use crate::value::{Result, Scalar, Stop, mask};

fn read(limbs: &[Scalar], bits: u32, is_signed: bool) -> BigInt {
    let value = limbs.iter().rev().fold(BigInt::ZERO, |high, limb| (high << 128_u32) + limb.bits);
    if is_signed && value.bit(u64::from(bits) - 1) { value - (BigInt::from(1) << bits) } else { value }
}

/// The low `bits` bits of `value`.
pub(crate) fn limbs(value: &BigInt, bits: u32) -> Vec<Scalar> {
    let limb = |start: u32| (value >> start) & BigInt::from(mask(bits - start));
    (0..bits).step_by(128).map(|start| Scalar::of(limb(start).try_into().unwrap_or(0))).collect()
}

fn poison(bits: u32) -> Vec<Scalar> {
    vec![Scalar::POISON; bits.div_ceil(128) as usize]
}

fn are_known(x: &[Scalar], y: &[Scalar]) -> bool {
    x.iter().chain(y).all(|limb| limb.is_known())
}

pub(crate) fn binary(opcode: Opcode, flags: Flags, bits: u32, x: &[Scalar], y: &[Scalar]) -> Result<Vec<Scalar>> {
    let (right, is_signed) = (read(y, bits, false), matches!(opcode, Opcode::SDiv | Opcode::SRem | Opcode::AShr));
    let divides = matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem);
    if divides && (!are_known(y, y) || right == BigInt::ZERO) {
        return Err(Stop::Undefined("a division by zero"));
    }
    let may_be_lowest = !are_known(x, x) || read(x, bits, false) == BigInt::from(1) << (bits - 1);
    if divides && is_signed && may_be_lowest && read(y, bits, true) == BigInt::from(-1) {
        return Err(Stop::Undefined("a signed division that overflows"));
    }
    let shifts = matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr);
    if !are_known(x, y) || (shifts && right >= BigInt::from(bits)) {
        return Ok(poison(bits));
    }
    let amount = u32::try_from(&right).unwrap_or(0);
    let exactly = |is_signed| {
        let (x, y) = (read(x, bits, is_signed), read(y, bits, is_signed));
        match opcode {
            Opcode::Add => (x + y, true),
            Opcode::Sub => (x - y, true),
            Opcode::Mul => (x * y, true),
            Opcode::And => (x & y, true),
            Opcode::Xor => (x ^ y, true),
            Opcode::Or => (&x | &y, x & y == BigInt::ZERO),
            Opcode::Shl => (x << amount, true),
            Opcode::LShr | Opcode::AShr => (&x >> amount, x.trailing_zeros().is_none_or(|it| it >= amount.into())),
            Opcode::UDiv | Opcode::SDiv => (&x / &y, x % y == BigInt::ZERO),
            _ => (x % y, true),
        }
    };
    let (value, is_clean) = exactly(is_signed);
    let result = limbs(&value, bits);
    let wraps = |flag, is_signed| flags.contains(flag) && exactly(is_signed).0 != read(&result, bits, is_signed);
    let is_spoilt = !is_clean && flags.intersects(Flags::EXACT | Flags::DISJOINT);
    Ok(if is_spoilt || wraps(Flags::NUW, false) || wraps(Flags::NSW, true) { poison(bits) } else { result })
}

pub(crate) fn compare(predicate: IntPredicate, flags: Flags, bits: u32, x: &[Scalar], y: &[Scalar]) -> Scalar {
    let is_negative = |limbs| read(limbs, bits, true) < BigInt::ZERO;
    if !are_known(x, y) || (flags.contains(Flags::SAME_SIGN) && is_negative(x) != is_negative(y)) {
        return Scalar::POISON;
    }
    let [x, y] = [x, y].map(|limbs| read(limbs, bits, is_signed(predicate)));
    Scalar::of(holds(predicate, x, y).into())
}

/// `zext`, `sext` or `trunc`, of which either side may be narrow.
pub(crate) fn resize(opcode: Opcode, flags: Flags, from: u32, to: u32, x: &[Scalar]) -> Vec<Scalar> {
    let result = limbs(&read(x, from, opcode == Opcode::SExt), to);
    let changes = |flag, is_signed| flags.contains(flag) && read(x, from, is_signed) != read(&result, to, is_signed);
    let is_spoilt = changes(Flags::NUW, false) || changes(Flags::NSW, true) || changes(Flags::NON_NEGATIVE, true);
    if is_spoilt || !are_known(x, x) { poison(to) } else { result }
}

pub(crate) fn constant(value: BigUint, bits: u32) -> Vec<Scalar> {
    limbs(&value.into(), bits)
}
