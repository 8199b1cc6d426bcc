//! Says why a worker died without a word.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;

use inkpass::{Diagnostic, ErrorKind};

use crate::console::{Console, Setting};
use crate::os::{Recorder, Signal};
use crate::task::Task;
use crate::trail;

const FROM_OUTSIDE: [Signal; 5] = [Signal::SIGKILL, Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP, Signal::SIGQUIT];

fn signal_of(status: ExitStatus) -> Option<Signal> {
    Signal::try_from(status.signal()?).ok()
}

pub(crate) fn came_from_outside(status: ExitStatus) -> bool {
    signal_of(status).is_some_and(|signal| FROM_OUTSIDE.contains(&signal))
}

/// Completes `death`, which has the passes that were running.
pub(crate) fn explain(
    death: &mut Diagnostic,
    task: &Task<'_>,
    recorder: &Recorder,
    status: ExitStatus,
    phase: &str,
    console: &dyn Console,
) {
    let (input, phase) = match task.validate_against {
        Some(other) if phase == trail::READING_OTHER => (other.name().display().to_string(), trail::READING),
        _ => (task.name(), phase),
    };
    let limits = &task.driver.limits;
    let place = match death.passes.last() {
        Some(pass) => format!("in pass `{pass}` on `{input}`"),
        None if phase == trail::READING => format!("while reading `{input}`"),
        None => format!("while {phase} for `{input}`"),
    };
    let signal = signal_of(status).map(|last| Signal::try_from(recorder.signal.load(Relaxed)).unwrap_or(last));
    let fatal_error = recorder.fatal_error.text();
    let (first_line, more) = fatal_error.trim_end().split_once('\n').unwrap_or((fatal_error.trim_end(), ""));
    let timeout_setting = console.name_of(Setting::Timeout);
    let (kind, message) = match (signal, limits.timeout, status.code()) {
        _ if fatal_error.is_empty() && recorder.lacks_memory.load(Relaxed) => {
            if let Some(bytes) = limits.memory {
                death.help.push(format!("`{}` is {} MiB", console.name_of(Setting::MemoryLimit), bytes >> 20));
            }
            (ErrorKind::OutOfMemory, format!("ran out of memory {place}"))
        }
        _ if !fatal_error.is_empty() => (ErrorKind::Crash, format!("LLVM gave up {place}: {first_line}")),
        (Some(Signal::SIGALRM), Some(limit), _) => {
            death.help.push(format!("`{timeout_setting}` is {} s", limit.as_secs_f64()));
            (ErrorKind::Timeout, format!("ran out of time {place}"))
        }
        (Some(Signal::SIGXCPU), ..) => {
            if phase == trail::READING {
                death.help.push(format!("if the input is sound and only slow to read, give `{timeout_setting}`"));
            }
            (ErrorKind::Timeout, format!("ran out of processor time {place}"))
        }
        (Some(Signal::SIGKILL), ..) => (ErrorKind::Crash, format!("was killed {place}, perhaps for lack of memory")),
        (Some(signal), ..) if FROM_OUTSIDE.contains(&signal) => {
            (ErrorKind::Crash, format!("was ended by {signal} {place}"))
        }
        (Some(signal), ..) => (ErrorKind::Crash, format!("crashed with {signal} {place}")),
        (None, _, Some(code)) => (ErrorKind::Crash, format!("exited with status {code} {place}")),
        (None, _, None) => (ErrorKind::Crash, format!("was ended by {status} {place}")),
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
