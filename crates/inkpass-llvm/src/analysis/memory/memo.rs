//! What the analyses of this module share: their function, and answers that are kept until the next edit.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::analysis::analyses::Analyses;
use crate::analysis::freshness::{Freshness, Manager};
use crate::ir::{Function, Value};

pub(super) struct Subject<'ir> {
    pub(super) llvm: &'ir Freshness,
    pub(super) function: Function<'ir>,
}

impl<'ir> Subject<'ir> {
    pub(super) fn new(function: Function<'ir>, analyses: &Analyses<'ir>) -> Self {
        Self { llvm: analyses.llvm, function }
    }

    /// Whether `value` is live, and the function's own or a constant.
    pub(super) fn knows(&self, value: impl Into<Value<'ir>>) -> bool {
        let value = value.into();
        value.owner().is_none_or(|owner| owner == self.function) && !value.is_erased() && !value.holds_erased()
    }

    /// The manager, if the function is valid and knows `value`.
    pub(super) fn manager_for(&self, value: impl Into<Value<'ir>>) -> Option<Manager<'ir>> {
        if self.knows(value) { self.llvm.manager_for_valid(self.function) } else { None }
    }
}

/// A pass can compute a result for itself and keep it past an edit, so a result checks what it remembers.
pub(super) struct Memo<K, V> {
    edit_count: Cell<u64>,
    answers: RefCell<FxHashMap<K, V>>,
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub(super) fn new() -> Self {
        Self { edit_count: Cell::new(0), answers: RefCell::default() }
    }

    pub(super) fn with<T>(&self, llvm: &Freshness, key: K, make: impl FnOnce() -> V, read: impl FnOnce(&V) -> T) -> T {
        if self.edit_count.replace(llvm.edit_count()) != llvm.edit_count() {
            self.answers.take();
        }
        read(self.answers.borrow_mut().entry(key).or_insert_with(make))
    }
}
