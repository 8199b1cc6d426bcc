//! What a match gives: a tuple, which grows as the parts of a pattern are joined.

/// A tuple of the things that a pattern has captured.
pub trait Captures: Clone {
    /// The tuple, or if it has one member, that member.
    type Output;

    /// Unwraps a tuple of one.
    fn output(self) -> Self::Output;
}

/// A tuple that `Next` can be appended to.
pub trait Join<Next> {
    /// The members of both.
    type Joined: Captures;

    /// Appends `next`.
    fn join(self, next: Next) -> Self::Joined;
}

impl<A: Clone> Captures for (A,) {
    type Output = A;

    fn output(self) -> A {
        self.0
    }
}

macro_rules! captures {
    ($(($($member:ident)*))*) => {$(
        impl<$($member: Clone),*> Captures for ($($member,)*) {
            type Output = Self;

            fn output(self) -> Self {
                self
            }
        }
    )*};
}

captures!(() (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

/// Implements [`Join`] for each way of cutting a list in two.
macro_rules! join {
    (($($first:ident)*) ($($second:ident)*)) => {
        impl<$($first: Clone,)* $($second: Clone,)*> Join<($($second,)*)> for ($($first,)*) {
            type Joined = ($($first,)* $($second,)*);

            #[allow(non_snake_case, clippy::unused_unit, reason = "each member is named after its type, and there may be none")]
            fn join(self, ($($second,)*): ($($second,)*)) -> Self::Joined {
                let ($($first,)*) = self;
                ($($first,)* $($second,)*)
            }
        }

        join!(@next ($($first)*) ($($second)*));
    };
    (@next ($($first:ident)*) ()) => {};
    (@next ($($first:ident)*) ($moved:ident $($second:ident)*)) => { join!(($($first)* $moved) ($($second)*)); };
}

join!(()());
join!(()(A));
join!(() (A B));
join!(() (A B C));
join!(() (A B C D));
join!(() (A B C D E));
join!(() (A B C D E F));
join!(() (A B C D E F G));
join!(() (A B C D E F G H));
