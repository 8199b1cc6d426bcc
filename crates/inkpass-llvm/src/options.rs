//! LLVM's own command-line options and time trace, which belong to the whole process.

use std::ffi::c_char;

use crate::ffi::{self, Sink, Str};

unsafe extern "C" {
    safe fn ink_option_class(name: Str<'_>) -> i32;
    safe fn ink_time_trace_start(microseconds: u32);
    fn ink_time_trace_finish(to: Sink<'_>);
    fn ink_parse_options(count: i32, arguments: *const *const c_char, errors: Sink<'_>) -> bool;
}

/// Whether LLVM's option `name` needs a value, or `None` if LLVM has no such option.
pub fn needs_value(name: &str) -> Option<bool> {
    Some(ink_option_class(Str::new(name))).filter(|&class| class != 0).map(|class| class == 2)
}

/// Sets LLVM's options, such as `-inline-threshold=500`. Call it before any thread uses LLVM.
pub fn set(program: &str, arguments: &[impl AsRef<[u8]>]) -> Result<(), String> {
    let owned: Vec<_> = [ffi::c_string(program)].into_iter().chain(arguments.iter().map(ffi::c_string)).collect();
    // Some options keep pointers into their arguments.
    let pointers: Vec<_> = owned.leak().iter().map(|argument| argument.as_ptr()).collect();
    // SAFETY: the arguments are C strings, passed with their count.
    ffi::checked(|errors| unsafe { ink_parse_options(pointers.len() as i32, pointers.as_ptr(), errors) })
}

/// Calls `run`, and returns the passes that it ran on this thread in Chrome's trace format.
pub fn time_trace<T>(shortest_microseconds: u32, run: impl FnOnce() -> T) -> (T, Vec<u8>) {
    ink_time_trace_start(shortest_microseconds);
    let result = run();
    let mut trace = Vec::new();
    // SAFETY: the profiler was started above, on this thread.
    unsafe { ink_time_trace_finish(Sink::new(&mut trace)) };
    (result, trace)
}
