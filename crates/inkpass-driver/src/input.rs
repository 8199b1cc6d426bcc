//! Inputs that can be read only once, and may never come: standard input, pipes and devices.

use std::borrow::Cow;
use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use inkpass::{Error, ErrorKind, Result, Source};
use tracing::debug;

use crate::console::{Console, Setting};
use crate::job::is_standard_stream;
use crate::os;

/// `source` itself or, if it is a stream, all its bytes. Waiting for them ends after `timeout`.
pub(crate) fn receive<'a>(
    source: &'a Source,
    timeout: Option<Duration>,
    console: &dyn Console,
) -> Result<Cow<'a, Source>> {
    let Some(path) = source.path() else { return Ok(Cow::Borrowed(source)) };
    if is_standard_stream(path) {
        return read(Path::new("<stdin>"), std::io::stdin(), timeout, console).map(Cow::Owned);
    }
    match open_stream(path) {
        Some(stream) => read(path, stream, timeout, console).map(Cow::Owned),
        // If it cannot be opened, the worker says why.
        None => Ok(Cow::Borrowed(source)),
    }
}

fn open_stream(path: &Path) -> Option<File> {
    let found = path.metadata().ok()?;
    if found.is_file() || found.is_dir() { None } else { os::open_without_waiting(path).ok() }
}

fn read(name: &Path, stream: impl AsFd, timeout: Option<Duration>, console: &dyn Console) -> Result<Source> {
    debug!(input = %name.display(), "a stream is read now, so that a failure can be replayed");
    let mut stream = os::Waiting::new(stream).until(timeout.and_then(|limit| Instant::now().checked_add(limit)));
    match (Source::read(name, &mut stream), timeout) {
        (Err(_), Some(limit)) if stream.is_late() => {
            let mut error =
                Error::of_kind(ErrorKind::Timeout, format!("ran out of time while reading `{}`", name.display()))
                    .help(format!("`{}` is {} s", console.name_of(Setting::Timeout), limit.as_secs_f64()));
            error.diagnostic_mut().input = Some(name.display().to_string());
            Err(error)
        }
        (result, _) => result,
    }
}
