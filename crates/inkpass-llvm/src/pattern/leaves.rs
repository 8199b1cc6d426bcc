//! Patterns that do not look into a value's operands.

use super::captures::Captures;
use super::combinators::Pattern;
use crate::ir::{BigInt, FloatConstant, Instruction, IntConstant, Value, ValueKind};

#[derive(Clone, Copy)]
struct Leaf<F>(F);

impl<'ir, C: Captures, F: Fn(Value<'ir>) -> Option<C>> Pattern<'ir> for Leaf<F> {
    type Captures = C;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(C) -> bool) -> bool {
        self.0(value).is_some_and(accept)
    }
}

/// A value for which `read` gives something, which is captured.
pub fn custom<'ir, T: Clone>(
    read: impl Fn(Value<'ir>) -> Option<T> + Copy,
) -> impl Pattern<'ir, Captures = (T,)> + Copy {
    Leaf(move |value| read(value).map(|it| (it,)))
}

/// A value of which `holds` is true. It captures nothing.
pub fn satisfying<'ir>(holds: impl Fn(Value<'ir>) -> bool + Copy) -> impl Pattern<'ir, Captures = ()> + Copy {
    Leaf(move |value| holds(value).then_some(()))
}

/// Any value, which is captured.
pub fn any<'ir>() -> impl Pattern<'ir, Captures = (Value<'ir>,)> + Copy {
    custom(Some)
}

/// Any value. It captures nothing.
pub fn ignore<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(|_| true)
}

/// This very value. It captures nothing.
pub fn is<'ir>(wanted: Value<'ir>) -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(move |value| value == wanted)
}

/// Any instruction, which is captured.
pub fn any_instruction<'ir>() -> impl Pattern<'ir, Captures = (Instruction<'ir>,)> + Copy {
    custom(Value::as_instruction)
}

/// Any constant, which is captured. It may be, or hold, `undef`, poison or an address.
pub fn any_constant<'ir>() -> impl Pattern<'ir, Captures = (Value<'ir>,)> + Copy {
    custom(|value| value.is_constant().then_some(value))
}

/// Any integer constant, which is captured; of a vector, one lane.
pub fn any_int<'ir>() -> impl Pattern<'ir, Captures = (IntConstant<'ir>,)> + Copy {
    custom(|value| value.splat()?.as_int())
}

/// Any floating-point constant, which is captured; of a vector, one lane.
pub fn any_float<'ir>() -> impl Pattern<'ir, Captures = (FloatConstant<'ir>,)> + Copy {
    custom(|value| value.splat()?.as_float())
}

/// The integer constant that is `wanted`, read as signed or as unsigned. It captures nothing.
pub fn int<'ir>(wanted: i64) -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(move |value| match value.matches(any_int()) {
        Some(number) if wanted < 0 => number.signed() == BigInt::from(wanted),
        Some(number) => number.unsigned() == wanted.unsigned_abs().into(),
        None => false,
    })
}

/// The floating-point constant that is exactly `wanted`, with its sign even if that is 0. It captures nothing.
pub fn float<'ir>(wanted: f64) -> impl Pattern<'ir, Captures = ()> + Copy {
    let is_wanted = move |it: FloatConstant<'ir>| {
        // The first test refuses a wider number that rounds to it, and the second a narrower one that it rounds to.
        it.ty().float(wanted) == Ok(*it) && it.as_f64().map(f64::to_bits) == Some(wanted.to_bits())
    };
    satisfying(move |value| value.matches(any_float()).is_some_and(is_wanted))
}

/// A constant whose bits are all zero: `0`, `false`, `+0.0` or `null`. It captures nothing.
pub fn zero<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(Value::is_zero)
}

/// The integer 1, or `true`. It captures nothing.
pub fn one<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    int(1)
}

/// The integer -1, or `true`. It captures nothing.
pub fn all_ones<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    int(-1)
}

/// An integer constant that is 2ⁿ when read as unsigned. It captures `n`.
pub fn power_of_two<'ir>() -> impl Pattern<'ir, Captures = (u32,)> + Copy {
    custom(|value| value.matches(any_int())?.exact_log2())
}

/// `poison`. It captures nothing.
pub fn poison<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(Value::is_poison)
}

/// `undef`, but not `poison`. It captures nothing.
pub fn undef<'ir>() -> impl Pattern<'ir, Captures = ()> + Copy {
    satisfying(|value| value.kind() == ValueKind::Undef)
}
