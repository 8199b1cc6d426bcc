//! Turning comparisons round.

use inkwell::{FloatPredicate, IntPredicate};

/// What the predicates of `icmp` and `fcmp` have in common.
pub trait Predicate: Copy {
    /// The predicate that holds exactly when this one does not.
    fn inverse(self) -> Self;

    /// The predicate that gives the same result with the operands swapped.
    fn swapped(self) -> Self;
}

impl Predicate for IntPredicate {
    fn inverse(self) -> Self {
        match self {
            Self::EQ => Self::NE,
            Self::NE => Self::EQ,
            Self::UGT => Self::ULE,
            Self::UGE => Self::ULT,
            Self::ULT => Self::UGE,
            Self::ULE => Self::UGT,
            Self::SGT => Self::SLE,
            Self::SGE => Self::SLT,
            Self::SLT => Self::SGE,
            Self::SLE => Self::SGT,
        }
    }

    fn swapped(self) -> Self {
        match self {
            Self::EQ | Self::NE => self,
            Self::UGT => Self::ULT,
            Self::UGE => Self::ULE,
            Self::ULT => Self::UGT,
            Self::ULE => Self::UGE,
            Self::SGT => Self::SLT,
            Self::SGE => Self::SLE,
            Self::SLT => Self::SGT,
            Self::SLE => Self::SGE,
        }
    }
}

impl Predicate for FloatPredicate {
    fn inverse(self) -> Self {
        match self {
            Self::PredicateFalse => Self::PredicateTrue,
            Self::PredicateTrue => Self::PredicateFalse,
            Self::ORD => Self::UNO,
            Self::UNO => Self::ORD,
            Self::OEQ => Self::UNE,
            Self::ONE => Self::UEQ,
            Self::OGT => Self::ULE,
            Self::OGE => Self::ULT,
            Self::OLT => Self::UGE,
            Self::OLE => Self::UGT,
            Self::UEQ => Self::ONE,
            Self::UNE => Self::OEQ,
            Self::UGT => Self::OLE,
            Self::UGE => Self::OLT,
            Self::ULT => Self::OGE,
            Self::ULE => Self::OGT,
        }
    }

    fn swapped(self) -> Self {
        match self {
            Self::OGT => Self::OLT,
            Self::OGE => Self::OLE,
            Self::OLT => Self::OGT,
            Self::OLE => Self::OGE,
            Self::UGT => Self::ULT,
            Self::UGE => Self::ULE,
            Self::ULT => Self::UGT,
            Self::ULE => Self::UGE,
            _ => self,
        }
    }
}
