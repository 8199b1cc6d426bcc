//! A job that is ready for a worker.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use inkpass::Source;

use crate::driver::Driver;
use crate::job::Job;

/// A job, with its sources in a form that can be read again: a failure is replayed.
pub(crate) struct Task<'a> {
    pub(crate) driver: &'a Driver,
    pub(crate) job: &'a Job,
    pub(crate) input: Cow<'a, Source>,
    pub(crate) validate_against: Option<Cow<'a, Source>>,
    pub(crate) libraries: &'a [Cow<'a, Source>],
    /// What waiting for the input has left of the timeout.
    pub(crate) time_left: Option<Duration>,
    /// Whether it is the only job, and so has the other cores and standard error to itself.
    pub(crate) is_alone: bool,
}

impl Task<'_> {
    pub(crate) fn name(&self) -> String {
        self.input.name().display().to_string()
    }

    /// Whether the input is large enough to repay a huge page or a fork.
    pub(crate) fn is_large(&self) -> bool {
        self.input.size() >= 64 << 10
    }
}

/// Why a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose<'a> {
    Compile,
    /// After a failure: verify after each pass, and write nothing.
    Blame,
    /// After a failure: save the IR as it is before the pass with this number, and stop.
    Capture(u64, &'a Path),
}
