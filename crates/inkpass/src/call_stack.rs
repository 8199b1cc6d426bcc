//! How much this thread's errors say, and where its last panic happened.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::panic;
use std::sync::Once;

use crate::CallStackLevel;

thread_local! {
    /// Set while this thread's panics are ours to report.
    static LEVEL: Cell<Option<CallStackLevel>> = const { Cell::new(None) };
    /// Where the last panic happened, and its backtrace. Unwinding loses both.
    static SITE: Cell<(Option<String>, Option<String>)> = const { Cell::new((None, None)) };
}

pub(crate) fn current_level() -> Option<CallStackLevel> {
    LEVEL.get()
}

pub(crate) fn backtrace_if_wanted() -> Option<String> {
    (LEVEL.get() == Some(CallStackLevel::Backtrace)).then(|| Backtrace::force_capture().to_string())
}

/// The file and line of this thread's last panic, and its backtrace.
pub(crate) fn take_panic_site() -> (Option<String>, Option<String>) {
    SITE.take()
}

/// Calls `run`, in which errors and caught panics get a backtrace if `level` has one.
///
/// Meanwhile this thread's panics are kept off standard error, for [`catch_panic`](crate::catch_panic) to report.
/// The hook that does so hands every other panic to the hook that was there before.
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
