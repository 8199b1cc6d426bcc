//! The command line of a reproducer: the user's own, without what has no bearing on the failure.

use std::ffi::OsString;
use std::io;

use inkpass_driver::Reproducers;

use crate::command_line::{CommandLine, Given};
use crate::flags::Flags;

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
    "info-output-file",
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
/// Flags whose paths must be absolute, for the command to work from any folder.
const PATH_FLAGS: [&str; 2] = ["link", "target-file"];

pub(crate) fn of(flags: &Flags, line: &CommandLine) -> Option<Reproducers> {
    let (folder, options) = (flags.reproducer_dir.as_ref()?, line.options.clone());
    let mut reproducers = Reproducers::new(folder, move |pass| command(&options, pass));
    reproducers.reduce = flags.reduce;
    Some(reproducers)
}

/// With `pass`, a command that runs only that pipeline.
fn command(options: &[Given], pass: Option<&str>) -> io::Result<Vec<OsString>> {
    let mut words = vec![std::env::current_exe()?.into_os_string()];
    words.extend(pass.map(|pipeline| format!("--passes={pipeline}").into()));
    for given in options {
        let name = given.name.as_str();
        if ABOUT_OUTPUT.contains(&name) || (pass.is_some() && AROUND_THE_PASS.contains(&name)) {
            continue;
        }
        let mut given = given.clone();
        if let Some(path) = given.value.as_mut().filter(|_| PATH_FLAGS.contains(&name)) {
            *path = std::path::absolute(&path)?.into();
        }
        words.push(given.text());
    }
    words.push("--disable-output".into());
    Ok(words)
}
