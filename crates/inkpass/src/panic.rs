//! Turns panics into errors.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::call_stack::{current_level, take_panic_site, with_call_stack_level};
use crate::{CallStackLevel, Diagnostic, Error, ErrorKind, Result};

pub(crate) fn panic_error(payload: Box<dyn Any + Send>) -> Error {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let (site, backtrace) = take_panic_site();
    let message = format!("panicked: {}", text.unwrap_or("with a value that is no text"));
    let detail = site.map(|site| format!("at {site}"));
    Error::of_kind(ErrorKind::Panic, message).map(|diagnostic| Diagnostic { detail, backtrace, ..diagnostic })
}

/// Calls `run`, with a panic as an error of the kind [`ErrorKind::Panic`], which says where it happened.
pub fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    let guarded = || panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| Err(panic_error(payload)));
    match current_level() {
        Some(_) => guarded(),
        None => with_call_stack_level(CallStackLevel::default(), guarded),
    }
}
