//! The function that a view of LLVM's is about, and the checks that each question starts with.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::analyses::Analyses;
use super::freshness::{Freshness, Manager};
use super::llvm::Dominators;
use crate::ffi::Sink;
use crate::ir::{BigUint, Function, Instruction, Value};

pub(crate) type Opaque = NonNull<c_void>;

#[derive(Clone, Copy)]
pub(super) struct Subject<'ir> {
    pub(super) llvm: &'ir Freshness,
    pub(super) function: Function<'ir>,
}

/// Declares a view that holds a [`Subject`] and nothing else.
macro_rules! subject_analysis {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<'ir>(pub(in crate::analysis) $crate::analysis::subject::Subject<'ir>);

        impl $crate::analysis::analyses::FunctionAnalysis for $name<'_> {
            type Result<'ir> = $name<'ir>;
            fn compute<'ir>(
                function: $crate::ir::Function<'ir>,
                analyses: &$crate::analysis::analyses::Analyses<'ir>,
            ) -> $name<'ir> {
                $name($crate::analysis::subject::Subject::new(function, analyses))
            }
        }
    };
}

pub(super) use subject_analysis;

impl<'ir> Subject<'ir> {
    pub(super) fn new(function: Function<'ir>, analyses: &Analyses<'ir>) -> Self {
        Self { llvm: analyses.llvm, function }
    }

    /// The manager, if the function is valid.
    pub(super) fn manager(self) -> Option<Manager<'ir>> {
        self.llvm.manager_for_valid(self.function)
    }

    pub(super) fn dominators(self) -> Dominators<'ir> {
        Dominators::of(self.function, self.llvm)
    }

    /// Whether `value` is live, and the function's own or a constant.
    pub(super) fn holds(self, value: Value<'ir>) -> bool {
        let is_here = value.owner().map_or_else(|| value.is_constant(), |owner| owner == self.function);
        is_here && !value.is_erased() && !value.holds_erased()
    }

    /// Whether `at` can run, and is `value` or has it available.
    pub(super) fn holds_at(self, value: Value<'ir>, at: Instruction<'ir>) -> bool {
        let dominators = self.dominators();
        self.holds(value) && dominators.is_reachable(at.block()) && (value == *at || dominators.is_available(value, at))
    }
}

/// What `call` returns, and the two integers that it wrote with the shim's `writePair`.
pub(super) fn with_pair<T>(call: impl FnOnce(Sink<'_>) -> T) -> (T, BigUint, BigUint) {
    let mut bytes = Vec::new();
    let result = call(Sink::new(&mut bytes));
    let number = |words: &[u8]| {
        let in_order = words.as_chunks().0.iter().flat_map(|&word| u64::from_ne_bytes(word).to_le_bytes());
        BigUint::from_bytes_le(&Vec::from_iter(in_order))
    };
    let (first, second) = bytes.split_at(bytes.len() / 2);
    (result, number(first), number(second))
}
