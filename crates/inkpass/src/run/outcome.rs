//! What a run leaves besides the module.

use std::any::Any;
use std::collections::BTreeMap;

use crate::{Diagnostic, Validation};

/// What a successful run reported.
#[derive(Debug, Default)]
pub struct Outcome {
    pub(super) changed: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
    counters: BTreeMap<String, BTreeMap<&'static str, u64>>,
    pub(super) results: Vec<Box<dyn Any + Send>>,
    pub(super) validation: Validation,
}

impl Outcome {
    /// Whether any pass changed the module.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// The warnings and remarks, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Each counter that a pass kept: the pass, what it counted, and the total.
    pub fn counters(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.counters
            .iter()
            .flat_map(|(pass, totals)| totals.iter().map(move |(what, total)| (pass.as_str(), *what, *total)))
    }

    /// How many changed functions were [validated](crate::RunOptions::validate), and why the others were not.
    pub fn validation(&self) -> &Validation {
        &self.validation
    }

    /// Adds what a later run reported, as if the two had been one.
    pub fn append(&mut self, later: Self) {
        self.changed |= later.changed;
        self.diagnostics.extend(later.diagnostics);
        self.results.extend(later.results);
        self.validation.append(later.validation);
        for (pass, totals) in later.counters {
            for (what, amount) in totals {
                self.count(&pass, what, amount);
            }
        }
    }

    /// The values of type `T` that passes gave to [`PassCx::emit`](crate::PassCx::emit), in order.
    pub fn results<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.results.iter().filter_map(|result| result.downcast_ref())
    }

    pub(super) fn count(&mut self, pass: &str, what: &'static str, amount: u64) {
        *self.counters.entry(pass.to_owned()).or_default().entry(what).or_default() += amount;
    }
}
