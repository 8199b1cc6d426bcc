//! What every pattern can do.

use super::captures::{Captures, Join};
use crate::ir::Value;

/// A shape that a value may have. For one of your own, see [`custom`](super::custom).
pub trait Pattern<'ir>: Sized {
    /// The tuple of what it captures.
    type Captures: Captures;

    /// Gives `accept` the captures of each way in which `value` fits, until it returns true. Returns whether it did.
    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool;

    /// Fits only a value that has exactly one use, and so dies with its user.
    fn one_use(self) -> OneUse<Self> {
        OneUse(self)
    }

    /// Also captures the value itself, ahead of what its parts capture.
    fn capture(self) -> Capture<Self> {
        Capture(self)
    }

    /// Fits only if `holds` says so of the captures. This is how to ask for the same value in two places.
    fn when<F: Fn(<Self::Captures as Captures>::Output) -> bool>(self, holds: F) -> When<Self, F> {
        When(self, holds)
    }

    /// Fits what this pattern or `other` does. Both capture the same sorts of thing.
    fn or<P: Pattern<'ir, Captures = Self::Captures>>(self, other: P) -> Either<Self, P> {
        Either(self, other)
    }
}

impl<'ir> Value<'ir> {
    /// What `pattern` captures, if the value fits it.
    pub fn matches<P: Pattern<'ir>>(self, pattern: P) -> Option<<P::Captures as Captures>::Output> {
        let mut found = None;
        pattern.each_match(self, &mut |captures| {
            found = Some(captures.output());
            true
        });
        found
    }
}

/// See [`Pattern::one_use`].
#[derive(Clone, Copy, Debug)]
pub struct OneUse<P>(P);

impl<'ir, P: Pattern<'ir>> Pattern<'ir> for OneUse<P> {
    type Captures = P::Captures;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        value.has_one_use() && self.0.each_match(value, accept)
    }
}

/// See [`Pattern::capture`].
#[derive(Clone, Copy, Debug)]
pub struct Capture<P>(P);

impl<'ir, P: Pattern<'ir>> Pattern<'ir> for Capture<P>
where
    (Value<'ir>,): Join<P::Captures>,
{
    type Captures = <(Value<'ir>,) as Join<P::Captures>>::Joined;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        self.0.each_match(value, &mut |inner| accept((value,).join(inner)))
    }
}

/// See [`Pattern::when`].
#[derive(Clone, Copy, Debug)]
pub struct When<P, F>(P, F);

impl<'ir, P: Pattern<'ir>, F: Fn(<P::Captures as Captures>::Output) -> bool> Pattern<'ir> for When<P, F> {
    type Captures = P::Captures;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        self.0.each_match(value, &mut |captures| self.1(captures.clone().output()) && accept(captures))
    }
}

/// See [`Pattern::or`].
#[derive(Clone, Copy, Debug)]
pub struct Either<A, B>(A, B);

impl<'ir, A: Pattern<'ir>, B: Pattern<'ir, Captures = A::Captures>> Pattern<'ir> for Either<A, B> {
    type Captures = A::Captures;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        self.0.each_match(value, accept) || self.1.each_match(value, accept)
    }
}
