//! Starts a worker within its limits, and makes sense of how it ended.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::atomic::Ordering::Relaxed;

use inkpass::internal::llvm::process::{self, OUT_OF_MEMORY, Recorder};
use inkpass::{CallStackLevel, Diagnostic, Error, ErrorKind, Result, Severity};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::output::CLOSED_PIPE_STATUS;
use crate::plan::{Job, Plan};
use crate::trail;
use crate::worker::{self, Purpose};

const FROM_OUTSIDE: [Signal; 5] = [Signal::SIGKILL, Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP, Signal::SIGQUIT];
/// How Rust's own report begins. Ours replaces it.
const RUST_OUT_OF_MEMORY: &[u8] = b"memory allocation of ";

pub(crate) struct Child {
    pub(crate) pid: Pid,
    pub(crate) recorder: &'static Recorder,
    errors: File,
    /// Its standard error, unless that is the user's.
    log: Option<File>,
}

/// How a worker ended.
#[derive(Default)]
pub(crate) struct Ended {
    pub(crate) log: Vec<u8>,
    /// Empty on success.
    pub(crate) errors: Vec<Diagnostic>,
    pub(crate) is_pipe_closed: bool,
    /// Someone else ended it, so running it again would tell nothing, and might never end.
    pub(crate) was_killed: bool,
    /// What it was doing.
    pub(crate) phase: String,
    /// The number of the last pass to start before any error, counted from 1.
    pub(crate) last_pass: u64,
}

pub(crate) fn system_error(cause: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Crash, format!("cannot run a worker process: {cause}"))
}

/// How many workers the limit on open files allows. Each has two, and inherits those of the others.
pub(crate) fn most_at_once() -> usize {
    const FOR_THE_WORK: u64 = 32;
    let open_files = getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(limit, _)| limit);
    usize::try_from(open_files.saturating_sub(FOR_THE_WORK) / 2).unwrap_or(usize::MAX).max(1)
}

fn scratch_file() -> io::Result<File> {
    Ok(memfd_create("inkpass", MFdFlags::MFD_CLOEXEC)?.into())
}

fn contents(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A file in memory that we hold open does not fail to read.
    drop(file.rewind().and_then(|()| file.read_to_end(&mut bytes)));
    bytes
}

impl Child {
    pub(crate) fn start(plan: &Plan, job: &Job, purpose: Purpose<'_>, recorder: &'static Recorder) -> Result<Self> {
        let is_logged = plan.is_batch() || plan.flags.memory_limit.is_some() || !matches!(purpose, Purpose::Transform);
        let (errors, log) =
            (scratch_file().map_err(system_error)?, is_logged.then(scratch_file).transpose().map_err(system_error)?);
        recorder.clear();
        let work = || {
            recorder.watch_this_process(plan.flags.call_stack_level == CallStackLevel::Backtrace);
            if confine(plan, log.as_ref()).is_err() {
                return process::CRASH_STATUS;
            }
            let status = worker::run(plan, job, purpose, recorder, &errors);
            if plan.options.iter().any(|given| !given.is_ours) { process::shut_down(status) } else { status }
        };
        Ok(Self { pid: process::fork(work).map_err(system_error)?, recorder, errors, log })
    }

    /// Runs a worker to its end.
    pub(crate) fn run(plan: &Plan, job: &Job, purpose: Purpose<'_>, recorder: &'static Recorder) -> Result<Ended> {
        let child = Self::start(plan, job, purpose, recorder)?;
        let status = waitpid(child.pid, None).map_err(system_error)?;
        Ok(child.finish(plan, job, status))
    }

    pub(crate) fn finish(self, plan: &Plan, job: &Job, status: WaitStatus) -> Ended {
        let sent = contents(self.errors);
        let mut errors: Vec<Diagnostic> =
            serde_json::Deserializer::from_slice(&sent).into_iter().map_while(Result::ok).collect();
        let mut death = Diagnostic::new(Severity::Error, "");
        let phase = trail::read(self.recorder, &mut death);
        let is_pipe_closed = matches!(status, WaitStatus::Signaled(_, Signal::SIGPIPE, _))
            || status == WaitStatus::Exited(self.pid, CLOSED_PIPE_STATUS.into());
        let is_explained = matches!(status, WaitStatus::Exited(_, 0))
            || (matches!(status, WaitStatus::Exited(_, 1)) && !errors.is_empty());
        if !is_explained && !is_pipe_closed {
            explain(&mut death, plan, job, self.recorder, status, &phase);
            errors.push(death);
        }
        let last_pass = self.recorder.passes_started.load(Relaxed);
        let was_killed = matches!(status, WaitStatus::Signaled(_, signal, _) if FROM_OUTSIDE.contains(&signal));
        let mut log = self.log.map(contents).unwrap_or_default();
        if errors.last().is_some_and(|error| error.kind == Some(ErrorKind::OutOfMemory)) {
            let last_words = log.windows(RUST_OUT_OF_MEMORY.len()).rposition(|bytes| bytes == RUST_OUT_OF_MEMORY);
            log.truncate(last_words.unwrap_or(log.len()));
        }
        Ended { log, errors, is_pipe_closed, was_killed, phase, last_pass }
    }
}

fn confine(plan: &Plan, log: Option<&File>) -> nix::Result<()> {
    log.map(nix::unistd::dup2_stderr).transpose()?;
    if let Some(limit) = plan.flags.memory_limit {
        let (_, most) = getrlimit(Resource::RLIMIT_AS)?;
        setrlimit(Resource::RLIMIT_AS, limit.min(most), most)?;
    }
    plan.flags.timeout.into_iter().for_each(process::alarm_after);
    Ok(())
}

/// Says why a worker died without a word.
fn explain(death: &mut Diagnostic, plan: &Plan, job: &Job, recorder: &Recorder, status: WaitStatus, phase: &str) {
    let input = job.source.name().display().to_string();
    let place = match death.passes.last() {
        Some(pass) => format!("in pass `{pass}` on `{input}`"),
        None if phase == trail::READING => format!("while reading `{input}`"),
        None => format!("while {phase} for `{input}`"),
    };
    let signal = match status {
        WaitStatus::Signaled(_, last, _) => Some(Signal::try_from(recorder.signal.load(Relaxed)).unwrap_or(last)),
        _ => None,
    };
    let fatal_error = recorder.fatal_error.text();
    let (first_line, more) = fatal_error.trim_end().split_once('\n').unwrap_or((fatal_error.trim_end(), ""));
    let (kind, message) = match (signal, plan.flags.timeout, status) {
        _ if fatal_error == OUT_OF_MEMORY => {
            death.help.extend(plan.flags.memory_limit.map(|bytes| format!("`--memory-limit` is {} MiB", bytes >> 20)));
            (ErrorKind::OutOfMemory, format!("ran out of memory {place}"))
        }
        _ if !fatal_error.is_empty() => (ErrorKind::Crash, format!("LLVM gave up {place}: {first_line}")),
        (Some(Signal::SIGALRM), Some(limit), _) => {
            death.help.push(format!("`--timeout` is {} s", limit.as_secs_f64()));
            (ErrorKind::Timeout, format!("ran out of time {place}"))
        }
        (Some(Signal::SIGXCPU), ..) => {
            let cure = "if the input is sound and only slow to read, give `--timeout`";
            death.help.extend((phase == trail::READING).then(|| cure.to_owned()));
            (ErrorKind::Timeout, format!("ran out of processor time {place}"))
        }
        (Some(Signal::SIGKILL), ..) => (ErrorKind::Crash, format!("was killed {place}, perhaps for lack of memory")),
        (Some(signal), ..) if FROM_OUTSIDE.contains(&signal) => {
            (ErrorKind::Crash, format!("was ended by {signal} {place}"))
        }
        (Some(signal), ..) => (ErrorKind::Crash, format!("crashed with {signal} {place}")),
        (_, _, WaitStatus::Exited(_, code)) => (ErrorKind::Crash, format!("exited with status {code} {place}")),
        _ => (ErrorKind::Crash, format!("stopped {place}")),
    };
    if phase == trail::READING && signal != Some(Signal::SIGALRM) {
        death.help.insert(0, "damaged input does this to LLVM's reader; make the file again".to_owned());
    }
    if phase == trail::GENERATING_CODE {
        // The back end's passes are not observed, but LLVM notes them as "Running pass 'P' on function '@F'".
        let activity = recorder.llvm_activity.text();
        let mut quoted = activity.split('\'').skip(1).step_by(2);
        death.passes.extend(quoted.next().map(str::to_owned));
        death.function = quoted.next().and_then(|name| name.strip_prefix('@')).map(str::to_owned);
    }
    (death.kind, death.message, death.input) = (Some(kind), message, Some(input));
    death.detail = Some(more.to_owned()).filter(|more| !more.is_empty());
    death.backtrace = Some(recorder.backtrace.text()).filter(|text| !text.is_empty());
}
