//! Results of Rust analyses, kept from one Rust pass to the next.

use std::any::TypeId;
use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::Changes;

/// The analysis, and the address of what it ran on.
type Key = (TypeId, usize);

/// A boxed result whose type, and with it the lifetime of its handles, is forgotten.
struct Erased {
    result: *mut (),
    free: unsafe fn(*mut ()),
}

impl Drop for Erased {
    fn drop(&mut self) {
        // SAFETY: `free` was made for this pointer's type.
        unsafe { (self.free)(self.result) }
    }
}

#[derive(Default)]
pub(crate) struct Cache {
    /// One table for each set of changes that results depend on, so that an edit drops whole tables.
    tables: RefCell<Vec<(Changes, FxHashMap<Key, Erased>)>>,
    /// The changes that would drop something.
    watched: Cell<Changes>,
    /// The results that are being computed.
    open: RefCell<FxHashSet<Key>>,
}

/// Marks a result as being computed, until it is or the analysis panics.
struct Computing<'a>(&'a Cache, Key);

impl Drop for Computing<'_> {
    fn drop(&mut self) {
        self.0.open.borrow_mut().remove(&self.1);
    }
}

impl Cache {
    /// # Safety
    /// `key` is used with no type but `T`, up to lifetimes; and the reference is dead by the next `invalidate`.
    pub(super) unsafe fn get_or_compute<T>(
        &self,
        key: Key,
        name: &str,
        depends_on: Changes,
        compute: impl FnOnce() -> T,
    ) -> &T {
        unsafe fn free<T>(result: *mut ()) {
            // SAFETY: the pointer came from a `Box<T>` below.
            drop(unsafe { Box::from_raw(result.cast::<T>()) });
        }
        let cached = self.tables.borrow().iter().find_map(|(_, table)| Some(table.get(&key)?.result));
        let result = cached.unwrap_or_else(|| {
            // The panic becomes the pass's error, where a stack overflow would end the process.
            assert!(self.open.borrow_mut().insert(key), "the analysis `{name}` needs its own result");
            let _computing = Computing(self, key);
            // No borrow is held here: one analysis may ask for another.
            let fresh = Erased { result: Box::into_raw(Box::new(compute())).cast(), free: free::<T> };
            self.watched.set(self.watched.get() | depends_on);
            let mut tables = self.tables.borrow_mut();
            let index = tables.iter().position(|(changes, _)| *changes == depends_on).unwrap_or_else(|| {
                tables.push((depends_on, FxHashMap::default()));
                tables.len() - 1
            });
            tables[index].1.entry(key).or_insert(fresh).result
        });
        // SAFETY: the caller's promise, and a boxed result does not move.
        unsafe { &*result.cast::<T>() }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.watched.get().is_empty()
    }

    /// # Safety
    /// No reference from `get_or_compute` is alive.
    pub(crate) unsafe fn invalidate(&self, changes: Changes) {
        if self.watched.get().intersects(changes) {
            let mut tables = self.tables.borrow_mut();
            // All are taken out before any is dropped, which may panic.
            let stale: Vec<_> = tables.extract_if(.., |(depends_on, _)| depends_on.intersects(changes)).collect();
            self.watched.set(tables.iter().map(|(depends_on, _)| *depends_on).collect());
            drop(tables);
            drop(stale);
        }
    }
}
