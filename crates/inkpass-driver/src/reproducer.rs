//! Saves a failure as IR and one command, and checks that the command fails the same way.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use inkpass::{Diagnostic, Error, ErrorKind, Result};
use tracing::debug;

use crate::child::{Child, Ended};
use crate::console::Console;
use crate::driver::Reproducers;
use crate::os::{self, Recorder};
use crate::output::{self, Staged, write_file};
use crate::task::{Purpose, Task};
use crate::trail;

/// Holds a signature. It turns any tool on this driver into the test that llvm-reduce needs.
const EXPECT_FAILURE: &str = "INKPASS_EXPECT_FAILURE";

/// What two failures share if they are the same.
fn signature(error: &Diagnostic) -> String {
    format!("{:?}/{}", error.kind.unwrap_or(ErrorKind::Pass), error.passes.last().map_or("", String::as_str))
}

/// If this process is the trial of a reproducer: whether `error` is the failure that it should show.
pub(crate) fn is_expected(error: Option<&Diagnostic>) -> Option<bool> {
    let expected = std::env::var(EXPECT_FAILURE).ok()?;
    Some(error.map(signature) == Some(expected))
}

/// Saves a reproducer for the first error, and returns lines of help about it.
pub(crate) fn save(
    settings: &Reproducers,
    task: &Task<'_>,
    ended: &Ended,
    recorder: &'static Recorder,
    console: &dyn Console,
) -> Result<Vec<String>> {
    let error = &ended.errors[0];
    let (Ok(original), false) =
        (task.input.contents(), matches!(error.kind, Some(ErrorKind::Output | ErrorKind::Launcher)))
    else {
        debug!("no reproducer: the input cannot be read, or is not at fault");
        return Ok(Vec::new());
    };
    let mut help = Vec::new();
    let reproducer = match narrow(settings, task, ended, recorder, console)? {
        Some(reproducer) => reproducer,
        None => {
            let input = settings.path(task.job, if task.input.is_bitcode()? { "bc" } else { "ll" });
            write_file(&input, &original)?;
            let whole = Reproducer::new(settings, None, &input)?;
            if !whole.reproduces(error) {
                help.push("the saved command did not fail the same way when it was tried".to_owned());
            }
            whole
        }
    };
    if settings.reduce && task.validate_against.is_some() {
        help.push(
            "the IR was not reduced: whatever is taken from one module makes it differ from the other".to_owned(),
        );
    }
    if settings.reduce
        && help.is_empty()
        && !matches!(error.kind, Some(ErrorKind::Input | ErrorKind::InvalidIr))
        && let Err(cause) = reproducer.reduce(error)
    {
        help.push(format!("the IR was not reduced: {}", cause.diagnostic().message));
    }
    let (script, line) = (settings.path(task.job, "sh"), reproducer.line()?);
    output::commit(vec![Staged::script(&script, &[b"#!/bin/sh\n", &line[..], b"\n"].concat())?])?;
    help.insert(0, format!("to see it again, run `{}`: {}", script.display(), String::from_utf8_lossy(&line)));
    Ok(help)
}

/// The IR just before the failing pass, and that pass alone, if that fails the same way.
fn narrow(
    settings: &Reproducers,
    task: &Task<'_>,
    ended: &Ended,
    recorder: &'static Recorder,
    console: &dyn Console,
) -> Result<Option<Reproducer>> {
    let error = &ended.errors[0];
    if error.passes.is_empty() || ended.phase == trail::GENERATING_CODE {
        return Ok(None);
    }
    let input = settings.path(task.job, "ll");
    let captured = Child::run(task, Purpose::Capture(ended.last_pass, &input), recorder, console)?;
    let reproducer = Reproducer::new(settings, Some(&captured.phase), &input)?;
    if captured.errors.is_empty() && reproducer.reproduces(error) {
        return Ok(Some(reproducer));
    }
    // LLVM does not tell a pass's options, and its analyses may remember what the IR does not.
    debug!(pipeline = captured.phase, "the pass alone does not fail the same way, so the whole input is saved");
    drop(std::fs::remove_file(input));
    Ok(None)
}

/// A command line that ends with its input.
struct Reproducer {
    program: OsString,
    arguments: Vec<OsString>,
    input: PathBuf,
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Output, cause)
}

impl Reproducer {
    fn new(settings: &Reproducers, pipeline: Option<&str>, input: &Path) -> Result<Self> {
        let mut words = (settings.command)(pipeline).map_err(failure)?.into_iter();
        let program = words.next().ok_or_else(|| failure("the tool's command is empty"))?;
        Ok(Self { program, arguments: words.collect(), input: std::path::absolute(input).map_err(failure)? })
    }

    fn reproduces(&self, error: &Diagnostic) -> bool {
        let mut command = Command::new(&self.program);
        os::succeeds(command.args(&self.arguments).arg(&self.input).env(EXPECT_FAILURE, signature(error)))
    }

    fn reduce(&self, error: &Diagnostic) -> Result<()> {
        let scratch = tempfile::tempdir().map_err(failure)?;
        let reduced = scratch.path().join("reduced");
        let reducer = format!("llvm-reduce-{}", inkpass::versions::LLVM_MAJOR);
        let mut command = Command::new(&reducer);
        command.arg("--test").arg(&self.program).arg("-o").arg(&reduced).arg(&self.input).current_dir(scratch.path());
        command.args(self.arguments.iter().map(|word| [OsStr::new("--test-arg"), word].join(OsStr::new("="))));
        if !os::succeeds(command.env(EXPECT_FAILURE, signature(error))) {
            return Err(failure(format!("`{reducer}` is not installed, or could not work on it")));
        }
        match std::fs::read(&reduced) {
            Ok(bytes) => write_file(&self.input, &bytes),
            // It writes nothing if nothing can go.
            Err(_) => Ok(()),
        }
    }

    fn line(&self) -> Result<Vec<u8>> {
        let words = [&self.program].into_iter().chain(&self.arguments).map(OsString::as_os_str);
        shlex::bytes::try_join(words.chain([self.input.as_os_str()]).map(OsStr::as_encoded_bytes)).map_err(failure)
    }
}
