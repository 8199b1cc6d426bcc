//! Turns panics into errors, and takes backtraces on the thread that failed.

use std::any::Any;
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{CallStackLevel, Diagnostic, Error, ErrorKind, Result};

thread_local! {
    /// Set while this thread's panics are ours to report.
    static LEVEL: Cell<Option<CallStackLevel>> = const { Cell::new(None) };
    /// Where the last panic happened, and its backtrace. Unwinding loses both.
    static SITE: Cell<(Option<String>, Option<String>)> = const { Cell::new((None, None)) };
}

pub(crate) fn backtrace_if_wanted() -> Option<String> {
    (LEVEL.get() == Some(CallStackLevel::Backtrace)).then(|| Backtrace::force_capture().to_string())
}

/// Calls `run` with this thread's panics kept off standard error. Other threads keep the hook that they had.
pub fn with_call_stack_level<T>(level: CallStackLevel, run: impl FnOnce() -> T) -> T {
    static HOOK: Once = Once::new();
    if !std::thread::panicking() {
        HOOK.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| match LEVEL.get() {
                Some(_) => SITE.set((info.location().map(ToString::to_string), backtrace_if_wanted())),
                None => previous(info),
            }));
        });
    }
    struct Restore(Option<CallStackLevel>);
    impl Drop for Restore {
        fn drop(&mut self) {
            LEVEL.set(self.0);
        }
    }
    let _restore = Restore(LEVEL.replace(Some(level)));
    run()
}

pub(crate) fn panic_error(payload: Box<dyn Any + Send>) -> Error {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let (site, backtrace) = SITE.take();
    let message = format!("panicked: {}", text.unwrap_or("with a value that is no text"));
    let detail = site.map(|site| format!("at {site}"));
    Error::of_kind(ErrorKind::Panic, message).map(|diagnostic| Diagnostic { detail, backtrace, ..diagnostic })
}

/// Calls `run`, with a panic as an error.
pub fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    let guarded = || panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| Err(panic_error(payload)));
    match LEVEL.get() {
        Some(_) => guarded(),
        None => with_call_stack_level(CallStackLevel::default(), guarded),
    }
}
