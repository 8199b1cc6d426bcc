//! Following a function's text from pass to pass.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::handles::{Function, Module};
use crate::ffi::{self, Sink};

unsafe extern "C" {
    safe fn ink_function_fingerprint(function: Function<'_>) -> u64;
    safe fn ink_printer_new(module: Module<'_>) -> NonNull<c_void>;
    fn ink_printer_free(numbers: NonNull<c_void>);
    fn ink_print_function(numbers: NonNull<c_void>, function: Function<'_>, to: Sink<'_>);
}

/// Prints many functions of a module quickly. `to_string` numbers the whole module for each.
///
/// The text is for people: it has no debug records, and its numbers of metadata, attribute groups and unnamed globals
/// are the printer's own. Make a new printer when the module's globals have changed.
#[derive(Debug, Default)]
pub struct Printer(Option<NonNull<c_void>>);

// SAFETY: the tables are the printer's own, and nothing is reached through them.
unsafe impl Send for Printer {}
// SAFETY: nothing can be done through a shared reference.
unsafe impl Sync for Printer {}

impl Printer {
    /// The text of `function`, which is in `module`. One that is erased has none.
    pub fn print<'ir>(&mut self, module: Module<'ir>, function: Function<'ir>) -> String {
        if function.is_erased() {
            return String::new();
        }
        let numbers = *self.0.get_or_insert_with(|| ink_printer_new(module));
        // SAFETY: the tables are live, and never read their module again.
        ffi::with_text(|to| unsafe { ink_print_function(numbers, function, to) }).1
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        if let Some(numbers) = self.0 {
            // SAFETY: the tables are the printer's own.
            unsafe { ink_printer_free(numbers) }
        }
    }
}

impl Function<'_> {
    /// A hash that almost any edit of the function changes. It holds addresses, so it compares only one function at two
    /// times.
    pub fn fingerprint(self) -> u64 {
        if self.is_erased() { 0 } else { ink_function_fingerprint(self) }
    }
}
