//! Outputs that appear together and whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use inkpass::{Error, ErrorKind, Result};
use inkpass_gpu::Manifest;
use tracing::debug;

use crate::job::is_standard_stream;
use crate::os::{self, Draft};

/// Writes `bytes` to `path` as a job's output is written: whole or not at all, and `-` is standard output.
///
/// If `path` is a pipe whose reader has gone, the process ends by `SIGPIPE`.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    commit(vec![Staged::bytes(path, bytes)?])
}

/// Removes the report at `path`, so that it cannot pass for that of a run that has failed. Any other file stays.
///
/// [`Driver::run`](crate::Driver::run) does this first. Call it for a failure that comes before.
pub fn remove_report(path: &Path) {
    if let Some(file) = os::replaceable_file(path).filter(|_| !is_standard_stream(path))
        && File::open(&file).is_ok_and(inkpass_report::is_report)
    {
        debug!(report = %file.display(), "removing the report of an earlier run");
        // Where it cannot be removed it cannot be replaced, and that will be reported.
        drop(fs::remove_file(file));
    }
}

enum Staging {
    /// For standard output, a device or a FIFO, which cannot be replaced.
    Stream(Vec<u8>),
    File(Draft),
}

/// An output that has been written, but that nobody can see yet.
pub(crate) struct Staged {
    path: PathBuf,
    staging: Staging,
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::of_kind(ErrorKind::Output, format!("cannot write `{}`: {cause}", path.display()))
}

impl Staged {
    pub(crate) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let stage = || {
            if !is_standard_stream(path)
                && let Some(file) = os::replaceable_file(path)
            {
                let draft = Draft::of(file)?;
                fill(&mut draft.file())?;
                return Ok(Staging::File(draft));
            }
            let mut bytes = Vec::new();
            fill(&mut bytes)?;
            Ok(Staging::Stream(bytes))
        };
        Ok(Self { path: path.to_owned(), staging: stage().map_err(|cause| failure(path, cause))? })
    }

    pub(crate) fn bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::write(path, |to| to.write_all(bytes))
    }

    pub(crate) fn manifest(path: &Path, manifest: &Manifest) -> Result<Self> {
        let json = serde_json::to_string_pretty(manifest).map_err(|cause| failure(path, cause.into()))?;
        Self::bytes(path, (json + "\n").as_bytes())
    }

    pub(crate) fn script(path: &Path, bytes: &[u8]) -> Result<Self> {
        let staged = Self::bytes(path, bytes)?;
        if let Staging::File(draft) = &staged.staging {
            draft.make_executable().map_err(|cause| failure(path, cause))?;
        }
        Ok(staged)
    }
}

/// Puts all of `outputs` in place, or no file of them. Whoever sees the first file can count on the rest.
pub(crate) fn commit(outputs: Vec<Staged>) -> Result<()> {
    send_streams(&outputs)?;
    place_files(outputs)
}

/// The first half of a [`commit`]: what may fail or block, and cannot be taken back.
pub(crate) fn send_streams(outputs: &[Staged]) -> Result<()> {
    for Staged { path, staging } in outputs {
        let Staging::Stream(bytes) = staging else { continue };
        let sent = if is_standard_stream(path) {
            // What a pass has printed comes first.
            drop(io::stdout().flush());
            os::Waiting::new(io::stdout()).write_all(bytes)
        } else {
            fs::write(path, bytes)
        };
        match sent {
            Ok(()) => {}
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => os::end_by_closed_pipe(),
            Err(cause) => return Err(failure(path, cause)),
        }
    }
    Ok(())
}

/// The second half of a [`commit`].
pub(crate) fn place_files(outputs: Vec<Staged>) -> Result<()> {
    let mut placed = Vec::new();
    for (index, Staged { path, staging }) in outputs.into_iter().enumerate().rev() {
        let Staging::File(draft) = staging else { continue };
        // Nothing can fail after the last.
        let previous = (index > 0).then(|| draft.keep_previous());
        if let Err(cause) = draft.place() {
            debug!(output = %path.display(), "an output cannot be placed, so the others are taken back");
            for previous in placed {
                os::Previous::restore(previous);
            }
            return Err(failure(&path, cause));
        }
        placed.extend(previous);
    }
    Ok(())
}
