//! LLVM's fatal errors, after which the process cannot go on.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use crate::ffi::{self, Sink};

unsafe extern "C" {
    safe fn ink_print_activity(to: Sink<'_>);
    safe fn ink_on_fatal_errors(report: unsafe extern "C" fn(*const c_char), out_of_memory: extern "C" fn());
}

/// Why LLVM cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fatal<'a> {
    /// It gave up, for this reason.
    Error(&'a str),
    /// An allocation in C++ failed, and so may the next one.
    OutOfMemory,
}

static HANDLER: OnceLock<fn(Fatal<'_>) -> !> = OnceLock::new();

/// Has `handler` end the process on a fatal error, where LLVM would print it and exit. A panic in it aborts.
///
/// The first handler stays for the life of the process. Returns whether that is this one.
pub fn on_fatal_error(handler: fn(Fatal<'_>) -> !) -> bool {
    unsafe extern "C" fn on_error(reason: *const c_char) {
        // SAFETY: LLVM passes a C string.
        handle(Fatal::Error(&unsafe { CStr::from_ptr(reason) }.to_string_lossy()))
    }
    extern "C" fn on_out_of_memory() {
        handle(Fatal::OutOfMemory)
    }
    fn handle(fatal: Fatal<'_>) {
        if let Some(handler) = HANDLER.get() {
            handler(fatal)
        }
    }
    let is_first = HANDLER.set(handler).is_ok();
    if is_first {
        ink_on_fatal_errors(on_error, on_out_of_memory);
    }
    is_first
}

/// What LLVM says that this thread is doing, such as "Running pass 'P' on function '@F'" in a back end, or nothing.
pub fn llvm_activity() -> String {
    ffi::with_text(|to| ink_print_activity(to)).1
}
