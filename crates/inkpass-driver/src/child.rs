//! Starts a worker within its limits, and collects what it left.

use std::fs::File;
use std::io;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;

use inkpass::{CallStackLevel, Diagnostic, Error, ErrorKind, Result, Severity, Validation};
use inkpass_report::Record;
use serde::{Deserialize, Serialize};
use tracing::debug;

use crate::console::Console;
use crate::os::{self, Pid, Recorder};
use crate::reporter::{Reporter, Sent};
use crate::task::{Purpose, Stage, Task};
use crate::trail::{self, Trail};
use crate::units::Made;
use crate::{death, worker};

/// How Rust's own report begins. Ours replaces it.
const RUST_OUT_OF_MEMORY: &[u8] = b"memory allocation of ";

pub(crate) struct Child {
    pub(crate) pid: Pid,
    pub(crate) recorder: &'static Recorder,
    errors: File,
    /// Its standard error, unless that is the user's.
    log: Option<File>,
    /// Whether it stops at a pass, and not at the end of its job.
    is_capture: bool,
    /// Whether it has failed if it makes nothing for a later stage.
    must_hand_on: bool,
}

/// How a worker ended.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ended {
    #[serde(with = "serde_bytes")]
    pub(crate) log: Vec<u8>,
    /// The warnings and remarks that it has not printed.
    pub(crate) said: Vec<Diagnostic>,
    pub(crate) made: Option<Made>,
    /// Its part of the job's report.
    pub(crate) record: Option<Box<Record>>,
    /// Empty on success.
    pub(crate) errors: Vec<Diagnostic>,
    pub(crate) validation: Validation,
    pub(crate) is_pipe_closed: bool,
    /// Someone else ended it, so running it again would tell nothing, and might never end.
    pub(crate) was_killed: bool,
    /// What it was doing.
    pub(crate) phase: String,
    /// The number of the last pass to start before any error, counted from 1.
    pub(crate) last_pass: u64,
}

impl Ended {
    /// Takes out what is to be printed, errors apart.
    pub(crate) fn take_words(&mut self) -> Self {
        Self { log: std::mem::take(&mut self.log), said: std::mem::take(&mut self.said), ..Self::default() }
    }
}

pub(crate) fn system_error(cause: io::Error) -> Error {
    Error::of_kind(ErrorKind::Crash, format!("cannot run a worker process: {cause}"))
}

/// How many workers the limit on open files allows. Each has two, and inherits those of the others.
pub(crate) fn most_at_once() -> usize {
    const FOR_THE_WORK: u64 = 32;
    usize::try_from(os::most_open_files().saturating_sub(FOR_THE_WORK) / 2).unwrap_or(usize::MAX).max(1)
}

impl Child {
    pub(crate) fn start(
        task: &Task<'_>,
        purpose: Purpose<'_>,
        recorder: &'static Recorder,
        console: &dyn Console,
    ) -> io::Result<Self> {
        debug!(input = task.name(), ?purpose, "starting a worker");
        let is_logged =
            !task.is_alone || !task.is_whole() || task.driver.limits.memory.is_some() || purpose != Purpose::Compile;
        let errors = os::scratch_file()?;
        let log = is_logged.then(os::scratch_file).transpose()?;
        recorder.clear();
        Trail::new(recorder).enter(trail::STARTING);
        let pid = os::fork(|| {
            os::record_crashes(recorder, task.driver.recipe.run_options.call_stack_level == CallStackLevel::Backtrace);
            if confine(task, log.as_ref()).is_err() {
                return os::CRASH_STATUS;
            }
            worker::run(task, purpose, recorder, Reporter::new(task, purpose, console, &errors))
        })?;
        let must_hand_on = purpose == Purpose::Compile && !matches!(task.stage, Stage::Whole | Stage::Write(_));
        Ok(Self { pid, recorder, errors, log, is_capture: matches!(purpose, Purpose::Capture(..)), must_hand_on })
    }

    /// Runs a worker to its end.
    pub(crate) fn run(
        task: &Task<'_>,
        purpose: Purpose<'_>,
        recorder: &'static Recorder,
        console: &dyn Console,
    ) -> Result<Ended> {
        let child = Self::start(task, purpose, recorder, console).map_err(system_error)?;
        let status = os::wait_for(child.pid).map_err(system_error)?;
        Ok(child.finish(task, status, console))
    }

    pub(crate) fn finish(self, task: &Task<'_>, status: ExitStatus, console: &dyn Console) -> Ended {
        debug!(input = task.name(), %status, "a worker has ended");
        let sent = os::contents(self.errors);
        let (mut errors, mut said, mut made, mut validation) = (Vec::new(), Vec::new(), None, Validation::default());
        let (mut unread, mut record) = (&sent[..], None);
        while let Ok(message) = rmp_serde::from_read(&mut unread) {
            match message {
                Sent::Said(diagnostic) => said.push(*diagnostic),
                Sent::Made(result) => made = Some(*result),
                Sent::Recorded(part) => record = Some(part),
                Sent::Error(error) => errors.push(*error),
                Sent::Validated(more) => validation.append(more),
            }
        }
        let mut death = Diagnostic::new(Severity::Error, "");
        let phase = trail::read(self.recorder, &mut death);
        let is_pipe_closed = os::is_end_by_closed_pipe(status);
        // A pass may call `exit(0)` too.
        let is_finished = status.success() && (phase == trail::WRITING || self.is_capture);
        let lacks_result = made.is_none() && self.must_hand_on;
        let is_explained = (is_finished && !lacks_result) || (status.code() == Some(1) && !errors.is_empty());
        if !is_explained && !is_pipe_closed {
            death::explain(&mut death, task, self.recorder, status, &phase, console);
            errors.push(death);
        }
        let mut log = self.log.map(os::contents).unwrap_or_default();
        if errors.last().is_some_and(|error| error.kind == Some(ErrorKind::OutOfMemory)) {
            let last_words = log.windows(RUST_OUT_OF_MEMORY.len()).rposition(|bytes| bytes == RUST_OUT_OF_MEMORY);
            log.truncate(last_words.unwrap_or(log.len()));
        }
        let last_pass = self.recorder.passes_started.load(Relaxed);
        let was_killed = death::came_from_outside(status);
        Ended { log, said, made, record, errors, validation, is_pipe_closed, was_killed, phase, last_pass }
    }
}

fn confine(task: &Task<'_>, log: Option<&File>) -> io::Result<()> {
    if let Some(log) = log {
        os::redirect_standard_error(log)?;
    }
    // The limit is for the far end of a launcher, which has it too.
    if let Some(bytes) = task.driver.limits.memory.filter(|_| !matches!(task.stage, Stage::Launch(..))) {
        os::limit_memory(bytes)?;
    }
    if let Some(time) = task.time_left {
        os::alarm_after(time);
    }
    Ok(())
}
