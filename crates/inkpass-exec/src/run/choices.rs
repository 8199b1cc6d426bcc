//! Seeded choices, and the numbers that are worth trying.

use crate::arithmetic::float;
use crate::value::{Lane, mask, mix};

/// SplitMix64. Each place in an input has one of its own, so that no choice depends on the order of the others.
#[derive(Clone, Debug)]
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    pub(crate) fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Copy>(&mut self, from: &[T]) -> Option<T> {
        from.get(self.below(from.len())).copied()
    }

    pub(crate) fn bits(&mut self) -> u128 {
        u128::from(self.next()) << 64 | u128::from(self.next())
    }
}

/// How one input leans, each in percent. Tame inputs get far into real code, and wild ones find its edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) wild: usize,
    pub(crate) hinted: usize,
    pub(crate) zero: usize,
    pub(crate) null: usize,
    pub(crate) aliased: usize,
}

impl Style {
    pub(crate) fn new(dice: &mut Dice) -> Self {
        let mut one_of = |levels: &[usize]| dice.pick(levels).unwrap_or(0);
        Self {
            wild: one_of(&[0, 0, 3, 10, 30, 90]),
            hinted: one_of(&[10, 40, 70]),
            zero: one_of(&[0, 5, 20, 60]),
            null: one_of(&[0, 0, 3, 20]),
            aliased: one_of(&[0, 5, 20, 60]),
        }
    }
}

/// Where the numbers of an input come from.
pub(crate) struct Numbers<'a> {
    /// The constants that this very value is compared with.
    pub(crate) hints: &'a [(u32, u128)],
    /// Those of the function, in either version.
    pub(crate) constants: &'a [u128],
    /// One that the input has already.
    pub(crate) earlier: Option<u128>,
}

const REALS: [f64; 12] = [0.0, 1.0, 2.0, 3.0, 0.5, 0.25, 1.5, 10.0, 100.0, -1.0, -2.0, -0.5];
const ODD_REALS: [f64; 10] =
    [-0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f64::MAX, 3e38, 1e-40, 5e-324, 0.1, 2147483648.0];

pub(crate) fn number(dice: &mut Dice, style: Style, lane: Lane, numbers: &Numbers<'_>) -> u128 {
    let nudge = dice.pick(&[0, 0, 0, 0, 1, u128::MAX]).unwrap_or(0);
    let known = match dice.pick(numbers.hints) {
        Some((_, hint)) if dice.percent(style.hinted) => Some(hint),
        _ if dice.percent(style.wild / 3 + 3) => dice.pick(numbers.constants),
        _ if dice.percent(8) => numbers.earlier,
        _ => None,
    };
    let (bits, is_wild) = (lane.bits(), dice.percent(style.wild));
    let value = match (known, lane) {
        (Some(known), _) => known.wrapping_add(nudge),
        _ if dice.percent(style.zero) => 0,
        (_, Lane::Float(format)) => {
            let real = match is_wild {
                true if dice.percent(50) => dice.pick(&ODD_REALS),
                true => Some(dice.next() as i32 as f64 / 4096.0),
                false => dice.pick(&REALS),
            };
            float::from_f64(format, real.unwrap_or(0.0))
        }
        _ if !is_wild => {
            let bound = dice.pick(&[3, 5, 9, 40, 130]).unwrap_or(2);
            dice.below(bound) as u128
        }
        _ => match dice.below(6) {
            0 => (dice.below(4) as u128 + 1).wrapping_neg(),
            1 => (1_u128 << (bits - 1)).wrapping_add(dice.pick(&[0, 1, u128::MAX]).unwrap_or(0)),
            2 => (1_u128 << dice.below(bits as usize)).wrapping_add(nudge),
            3 => dice.bits() & mask(dice.below(bits as usize) as u32 + 1),
            _ => dice.bits(),
        },
    };
    value & lane.mask()
}
