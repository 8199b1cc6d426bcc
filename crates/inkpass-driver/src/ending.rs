//! How a job ended, and the exit status that goes with it.

use inkpass::{Diagnostic, ErrorKind, Validation};

use crate::os;

/// How one job ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// In a word.
    pub status: Status,
    /// Why it failed. They have been printed.
    pub errors: Vec<Diagnostic>,
    /// What was validated, however the job ended. It has not been printed.
    pub validation: Validation,
}

/// How a job or a run ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// All was written: exit status 0.
    Success,
    /// An ordinary error, or a limit was reached: 1.
    Failure,
    /// A crash, one of LLVM's fatal errors, or a panic: 70.
    Crash,
    /// The reader of an output has gone: `SIGPIPE`, as with any C program.
    ClosedPipe,
}

impl Status {
    /// The status of a run whose jobs had these endings.
    pub fn worst(endings: &[Ending]) -> Self {
        endings.iter().map(|ending| ending.status).max().unwrap_or(Self::Success)
    }

    /// Ends the process with this status, at once: returning from `main` would run the destructors of LLVM's
    /// thousands of options.
    pub fn exit(self) -> ! {
        match self {
            Self::Success => os::exit(0),
            Self::Failure => os::exit(1),
            Self::Crash => os::exit(os::CRASH_STATUS),
            Self::ClosedPipe => os::end_by_closed_pipe(),
        }
    }

    pub(crate) fn of(error: &Diagnostic) -> Self {
        if matches!(error.kind, Some(ErrorKind::Crash | ErrorKind::Panic)) { Self::Crash } else { Self::Failure }
    }
}
