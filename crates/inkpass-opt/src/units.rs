//! From the flags for many kernels to the driver's units.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use inkpass::{Diagnostic, Pipeline, Result};
use inkpass_device::{Format, Split};
use inkpass_driver::{Cache, Launcher, Recipe, Units, is_standard_stream};

use crate::command_line::{CommandLine, Given};
use crate::device;
use crate::flags::{Flags, SplitBy};
use crate::reproducers::portable_command;
use crate::terminal::Terminal;
use crate::usage::usage;

/// Our flags that follow one module through one process.
const WATCHERS: [&str; 6] =
    ["pass-remarks-output", "time-trace", "stats", "debug-pass-manager", "debugify-each", "enable-debugify"];
/// How the names of LLVM's begin.
const LLVM_WATCHERS: [&str; 9] =
    ["print-", "time-", "opt-bisect", "opt-disable", "debug-", "info-output-file", "ir-dump", "view-", "dot-"];
/// Flags whose work is done before there are units.
const BEFORE_UNITS: [&str; 7] = ["link", "target-file", "passes", "pass-flag", "split", "filetype", "libclc-path"];

fn watches(given: &Given) -> bool {
    if given.is_ours {
        WATCHERS.contains(&given.name.as_str())
    } else {
        LLVM_WATCHERS.iter().any(|start| given.name.starts_with(start))
    }
}

/// Whether the image is compiled in units. If not, says so of each flag that needs them.
pub(crate) fn are_possible(flags: &Flags, line: &CommandLine, terminal: &mut Terminal) -> Result<bool> {
    let is_split = flags.split == Some(SplitBy::Kernel);
    let obstacle = match line.options.iter().find(|given| watches(given)) {
        _ if !device::makes_image(flags) || flags.print_pipeline_passes => "no image is made".to_owned(),
        Some(watcher) => format!("`--{}` follows the whole module through one process", watcher.name),
        None if is_split && flags.out_dir.is_none() && !flags.disable_output => {
            return Err(usage("`--split=kernel` makes many files").help("give `--out-dir DIR`"));
        }
        None => return Ok(true),
    };
    if is_split {
        return Err(usage(format!("`--split=kernel` cannot be used, as {obstacle}")));
    }
    for flag in ["cache-dir", "launcher"].into_iter().filter(|flag| line.value(flag).is_some_and(|it| !it.is_empty())) {
        terminal.report(&Diagnostic::warning(format!("`--{flag}` is not used, as {obstacle}")));
    }
    Ok(false)
}

pub(crate) fn of(flags: &Flags, line: &CommandLine, recipe: &Recipe, optimizer: Pipeline) -> Result<Units> {
    let mut units = Units::new(optimizer);
    if flags.split == Some(SplitBy::Kernel) {
        units.split = Split::Kernel;
    }
    let folder = flags.cache_dir.clone().or_else(|| std::env::var_os("INKPASS_CACHE_DIR"));
    if let Some(folder) = folder.filter(|folder| !folder.is_empty()) {
        units.cache.insert(Cache::new(folder)).size = flags.cache_size;
    }
    if let Some(text) = &flags.launcher {
        units.launcher = Some(Launcher::new(launcher_command(text, line, recipe)?, launcher_folder(flags)));
    }
    Ok(units)
}

fn launcher_command(text: &OsStr, line: &CommandLine, recipe: &Recipe) -> Result<Vec<OsString>> {
    let words = shlex::bytes::split(text.as_encoded_bytes()).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| usage("`--launcher` is empty, or has a quote that does not end"))?;
    let mut command: Vec<_> = words.into_iter().map(OsString::from_vec).collect();
    command.extend(
        portable_command(&line.options, &BEFORE_UNITS)
            .map_err(|cause| usage(format!("cannot find this program: {cause}")))?,
    );
    let is_binary = recipe.device.as_ref().is_some_and(|device| device.format == Format::Binary);
    command.extend([if is_binary { "--filetype=obj" } else { "--filetype=asm" }, "--compile-unit"].map(OsString::from));
    Ok(command)
}

/// Beside the output, which is the likeliest place for other machines to see.
fn launcher_folder(flags: &Flags) -> PathBuf {
    let output = flags.output.as_ref().filter(|path| !is_standard_stream(path) && !path.starts_with("/dev"));
    match (&flags.launcher_dir, output) {
        (Some(folder), _) => folder.clone(),
        (None, Some(output)) => [output.as_os_str(), OsStr::new("units")].join(OsStr::new(".")).into(),
        (None, None) => flags.out_dir.clone().unwrap_or_default().join("inkpass.units"),
    }
}
