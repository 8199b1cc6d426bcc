//! The command line of a reproducer: the user's own, without what has no bearing on the failure.

use std::ffi::OsString;
use std::io;

use inkpass_device::Format;
use inkpass_driver::{Recipe, Reproducers};

use crate::command_line::{CommandLine, Given};
use crate::flags::Flags;

/// Flags that only say where things go, or how they are shown.
const ABOUT_OUTPUT: [&str; 22] = [
    "thin-link-bitcode-file",
    "cache-dir",
    "cache-size",
    "launcher",
    "launcher-dir",
    "o",
    "S",
    "f",
    "out-dir",
    "jobs",
    "disable-output",
    "kernel-manifest",
    "report",
    "report-function",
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
const AROUND_THE_PASS: [&str; 18] = [
    "enable-debugify",
    "strip-named-metadata",
    "gpu",
    "split",
    "spec-constant",
    "cuda-path",
    "rocm-path",
    "libclc-path",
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
const PATH_FLAGS: [&str; 10] = [
    "load-pass-plugin",
    "profile-file",
    "profile-remapping-file",
    "memory-profile-file",
    "link",
    "validate-against",
    "target-file",
    "cuda-path",
    "rocm-path",
    "libclc-path",
];

pub(crate) fn of(flags: &Flags, line: &CommandLine, recipe: &Recipe) -> Option<Reproducers> {
    let (folder, options) = (flags.reproducer_dir.as_ref()?, line.options.clone());
    // The command names no output, and so must say in another way how far `--gpu` goes.
    let last_step = match &recipe.device {
        Some(_) if flags.text => Some("--emit-llvm"),
        Some(device) if device.format == Format::Binary && !flags.emit_llvm => Some("--filetype=obj"),
        _ => None,
    };
    let mut reproducers = Reproducers::new(folder, move |pass| {
        let mut words = command(&options, pass)?;
        words.extend(last_step.filter(|_| pass.is_none()).map(OsString::from));
        Ok(words)
    });
    reproducers.reduce = flags.reduce;
    Some(reproducers)
}

/// With `pass`, a command that runs only that pipeline.
fn command(options: &[Given], pass: Option<&str>) -> io::Result<Vec<OsString>> {
    let mut words = portable_command(options, if pass.is_some() { &AROUND_THE_PASS } else { &[] })?;
    words.splice(1..1, pass.map(|pipeline| format!("--passes={pipeline}").into()));
    Ok(words)
}

/// This tool with `options`, but for those `left_out`. It works from any folder, and writes nothing.
pub(crate) fn portable_command(options: &[Given], left_out: &[&str]) -> io::Result<Vec<OsString>> {
    let mut words = vec![std::env::current_exe()?.into_os_string()];
    for given in options {
        let name = given.name.as_str();
        if ABOUT_OUTPUT.contains(&name) || left_out.contains(&name) {
            continue;
        }
        let mut given = given.clone();
        if let Some(path) = given.value.as_mut().filter(|path| PATH_FLAGS.contains(&name) && is_read(name, path)) {
            *path = std::path::absolute(&path)?.into();
        }
        words.push(given.text());
    }
    words.push("--disable-output".into());
    Ok(words)
}

/// A profile that is yet to be made is only a name in the program.
fn is_read(flag: &str, path: &OsString) -> bool {
    flag != "profile-file" || std::path::Path::new(path).exists()
}
