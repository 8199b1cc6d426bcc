//! Saves a failure as IR and one command, and checks that the command fails the same way.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;

use inkpass::internal::llvm::modules::{self, Format};
use inkpass::internal::llvm::process::{self, Recorder};
use inkpass::{Diagnostic, Error, ErrorKind, Level, Observer, PassEvent, Result};
use nix::sys::wait::{WaitStatus, waitpid};

use crate::child::{Child, Ended};
use crate::output::Staged;
use crate::plan::{Job, Plan};
use crate::trail;
use crate::worker::Purpose;

/// Flags that only say where things go, or how they are shown.
const ABOUT_OUTPUT: [&str; 16] = [
    "o",
    "S",
    "f",
    "out-dir",
    "jobs",
    "disable-output",
    "kernel-manifest",
    "report",
    "reproducer-dir",
    "reduce",
    "error-format",
    "stats",
    "time-trace",
    "time-trace-file",
    "pass-remarks-output",
    "expect-failure",
];
/// Flags whose work is done by the time the failing pass starts, or comes after it.
const AROUND_THE_PASS: [&str; 10] = [
    "passes",
    "pass-flag",
    "passes-ep",
    "O",
    "link",
    "strip-debug",
    "mtriple",
    "data-layout",
    "filetype",
    "opt-bisect-limit",
];
const PATH_FLAGS: [&str; 2] = ["link", "target-file"];

/// What two failures share if they are the same.
pub(crate) fn signature(error: &Diagnostic) -> String {
    format!("{:?}/{}", error.kind.unwrap_or(ErrorKind::Pass), error.passes.last().map_or("", String::as_str))
}

pub(crate) fn path(folder: &Path, job: &Job, extension: &str) -> PathBuf {
    folder.join([&job.stem, OsStr::new("repro"), OsStr::new(extension)].join(OsStr::new(".")))
}

/// In a replay: saves the module before one pass, leaves that pass's pipeline as the phase, and ends the process.
pub(crate) struct Capture<'a> {
    pub(crate) number: u64,
    pub(crate) path: &'a Path,
    pub(crate) recorder: &'static Recorder,
}

impl Observer for Capture<'_> {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        if pass.is_group() || self.recorder.passes_started.load(Relaxed) != self.number {
            return;
        }
        let pipeline = match pass.level() {
            Level::Module => pass.text().to_owned(),
            Level::Cgscc => format!("cgscc({})", pass.text()),
            Level::Function => format!("function({})", pass.text()),
            Level::Loop => format!("function(loop-mssa({}))", pass.text()),
        };
        trail::Trail::new(self.recorder).enter(&pipeline);
        let saved = Staged::write(self.path, |to| modules::write(pass.module(), true, to)).and_then(Staged::commit);
        process::exit(saved.is_err().into());
    }
}

/// A command line that ends with its input.
struct Reproducer {
    program: PathBuf,
    options: Vec<OsString>,
    input: PathBuf,
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Output, cause)
}

impl Reproducer {
    fn new(plan: &Plan, without: &[&str], input: &Path) -> Result<Self> {
        let mut options = Vec::new();
        for given in
            plan.options.iter().filter(|given| !ABOUT_OUTPUT.iter().chain(without).any(|name| *name == given.name))
        {
            let mut text = given.text.clone();
            if PATH_FLAGS.contains(&given.name.as_str()) {
                text = format!("--{}=", given.name).into();
                text.push(
                    std::path::absolute(OsStr::from_bytes(&given.text.as_bytes()[text.len()..])).map_err(failure)?,
                );
            }
            options.push(text);
        }
        options.push("--disable-output".into());
        Ok(Self {
            program: std::env::current_exe().map_err(failure)?,
            options,
            input: std::path::absolute(input).map_err(failure)?,
        })
    }

    /// The arguments of a command that succeeds if its input fails as `error` did.
    fn test(&self, error: &Diagnostic) -> impl Iterator<Item = OsString> {
        self.options.iter().cloned().chain([format!("--expect-failure={}", signature(error)).into()])
    }

    fn reproduces(&self, error: &Diagnostic) -> bool {
        succeeds(Command::new(&self.program).args(self.test(error)).arg(&self.input))
    }

    fn reduce(&self, error: &Diagnostic) -> Result<()> {
        let scratch = tempfile::tempdir().map_err(failure)?;
        let reduced = scratch.path().join("reduced");
        let mut command = Command::new("llvm-reduce-22");
        command.arg("--test").arg(&self.program).arg("-o").arg(&reduced).arg(&self.input).current_dir(scratch.path());
        command.args(self.test(error).map(|word| [OsStr::new("--test-arg"), &word].join(OsStr::new("="))));
        if !succeeds(&mut command) {
            return Err(failure("`llvm-reduce-22` is not installed, or could not work on it"));
        }
        // It writes nothing if nothing can go.
        std::fs::read(&reduced).map_or(Ok(()), |bytes| Staged::bytes(&self.input, &bytes)?.commit())
    }

    fn line(&self) -> Result<Vec<u8>> {
        let words = [self.program.as_os_str()]
            .into_iter()
            .chain(self.options.iter().map(OsString::as_os_str))
            .chain([self.input.as_os_str()]);
        shlex::bytes::try_join(words.map(OsStr::as_bytes)).map_err(failure)
    }
}

/// The command runs in a child of the same kind as a worker, so that it too dies with this process.
fn succeeds(command: &mut Command) -> bool {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let child = process::fork(|| {
        drop(command.exec());
        1
    });
    child.is_ok_and(|pid| waitpid(pid, None) == Ok(WaitStatus::Exited(pid, 0)))
}

/// The IR just before the failing pass, and that pass alone, if that fails the same way.
fn narrow(
    plan: &Plan,
    job: &Job,
    ended: &Ended,
    folder: &Path,
    recorder: &'static Recorder,
) -> Result<Option<Reproducer>> {
    let error = &ended.errors[0];
    if error.passes.is_empty() || ended.phase == trail::GENERATING_CODE {
        return Ok(None);
    }
    let input = path(folder, job, "ll");
    let captured = Child::run(plan, job, Purpose::Capture(ended.last_pass, &input), recorder)?;
    let mut reproducer = Reproducer::new(plan, &AROUND_THE_PASS, &input)?;
    reproducer.options.insert(0, format!("--passes={}", captured.phase).into());
    if captured.errors.is_empty() && reproducer.reproduces(error) {
        return Ok(Some(reproducer));
    }
    // LLVM does not tell a pass's options, and its analyses may remember what the IR does not.
    drop(std::fs::remove_file(input));
    Ok(None)
}

/// Saves a reproducer for the first error, and returns lines of help about it.
pub(crate) fn save(
    plan: &Plan,
    job: &Job,
    ended: &Ended,
    folder: &Path,
    recorder: &'static Recorder,
) -> Result<Vec<String>> {
    let error = &ended.errors[0];
    let (Ok(original), false) = (job.source.contents(), error.kind == Some(ErrorKind::Output)) else {
        return Ok(Vec::new());
    };
    let mut help = Vec::new();
    let reproducer = match narrow(plan, job, ended, folder, recorder)? {
        Some(reproducer) => reproducer,
        None => {
            let input = path(folder, job, if modules::identify(&original) == Format::Bitcode { "bc" } else { "ll" });
            Staged::bytes(&input, &original)?.commit()?;
            let whole = Reproducer::new(plan, &[], &input)?;
            help.extend(
                (!whole.reproduces(error))
                    .then(|| "the saved command did not fail the same way when it was tried".to_owned()),
            );
            whole
        }
    };
    if plan.flags.reduce && help.is_empty() && !matches!(error.kind, Some(ErrorKind::Input | ErrorKind::InvalidIr)) {
        help.extend(
            reproducer
                .reduce(error)
                .err()
                .map(|cause| format!("the IR was not reduced: {}", cause.diagnostic().message)),
        );
    }
    let (script, line) = (path(folder, job, "sh"), reproducer.line()?);
    Staged::bytes(&script, &[b"#!/bin/sh\n", &line[..], b"\n"].concat())?.commit()?;
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).map_err(failure)?;
    help.insert(0, format!("to see it again, run `{}`: {}", script.display(), String::from_utf8_lossy(&line)));
    Ok(help)
}
