//! LLVM's time trace, of which each thread has one.

use std::cell::Cell;

use crate::ffi::Sink;

unsafe extern "C" {
    fn ink_time_trace_start(microseconds: u32);
    fn ink_time_trace_finish(to: Sink<'_>);
}

thread_local! {
    static IS_TRACING: Cell<bool> = const { Cell::new(false) };
}

/// Calls `run`, and returns the passes that it ran in Chrome's trace format. `None` inside another such call.
pub fn time_trace<T>(shortest_microseconds: u32, run: impl FnOnce() -> T) -> Option<(T, Vec<u8>)> {
    struct Finish<'a>(&'a mut Vec<u8>);
    impl Drop for Finish<'_> {
        fn drop(&mut self) {
            // SAFETY: the profiler was started on this thread, and nothing else finishes it.
            unsafe { ink_time_trace_finish(Sink::new(self.0)) };
            IS_TRACING.set(false);
        }
    }
    if IS_TRACING.replace(true) {
        return None;
    }
    let mut trace = Vec::new();
    // SAFETY: this thread has no profiler yet.
    unsafe { ink_time_trace_start(shortest_microseconds) };
    let finish = Finish(&mut trace);
    let result = run();
    drop(finish);
    Some((result, trace))
}
