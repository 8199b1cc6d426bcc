//! Runs a vendor's program on some files.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use inkpass::{Error, ErrorKind, Result};
use tracing::debug;

/// Enough of a program's complaints to see what is wrong.
const SHOWN_LINES: usize = 20;

/// Runs `PROGRAM ARGUMENTS NAMES -o image` on `inputs`, and returns that file and the program's standard error.
pub(super) fn run(program: &Path, arguments: &[&str], inputs: &[(String, &[u8])]) -> Result<(Vec<u8>, String)> {
    let shown = program.display();
    let failure = |cause: std::io::Error| Error::of_kind(ErrorKind::Output, format!("cannot run `{shown}`: {cause}"));
    // The names are fixed and relative, so that none of the folder's gets into the image.
    let folder = tempfile::tempdir().map_err(failure)?;
    for (name, input) in inputs {
        fs::write(folder.path().join(name), input).map_err(failure)?;
    }
    let mut command = Command::new(std::path::absolute(program).map_err(failure)?);
    command.args(arguments).args(inputs.iter().map(|(name, _)| name)).args(["-o", "image"]);
    command.current_dir(folder.path()).stdin(Stdio::null());
    debug!(?command, "running");
    let ended = command.output().map_err(failure)?;
    let said = String::from_utf8_lossy(&ended.stderr).into_owned();
    if !ended.status.success() {
        let mut error = Error::of_kind(ErrorKind::Target, format!("`{shown}` failed ({})", ended.status));
        let complaints: Vec<_> = said.lines().filter(|line| !line.contains(" info ")).take(SHOWN_LINES).collect();
        error.diagnostic_mut().detail = Some(complaints.join("\n"));
        return Err(error);
    }
    Ok((fs::read(folder.path().join("image")).map_err(failure)?, said))
}
