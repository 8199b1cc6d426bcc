//! From the flags that name files to the driver's jobs.

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use inkpass::{Diagnostic, Result, Source};
use inkpass_driver::{Job, Recipe, is_standard_stream};

use crate::command_line::CommandLine;
use crate::device;
use crate::flags::{FileType, Flags};
use crate::terminal::Terminal;
use crate::usage::usage;

/// A job for each input.
pub(crate) fn list(flags: &Flags, recipe: &Recipe, terminal: &mut Terminal) -> Result<Vec<Job>> {
    if flags.validate_against.is_some() && flags.inputs.len() > 1 {
        let error = usage(format!("`--validate-against` compares one input, not {}", flags.inputs.len()));
        return Err(error.help("write `BEFORE --validate-against AFTER`"));
    }
    let extension = extension(flags, recipe);
    let mut writes_modules = !flags.disable_output && !flags.print_pipeline_passes && flags.validate_against.is_none();
    let side_files = [
        &flags.kernel_manifest,
        &flags.thin_link_bitcode_file,
        &flags.pass_remarks_output,
        &flags.time_trace_file,
        &flags.report,
    ];
    if flags.inputs.len() > 1 && flags.out_dir.is_none() && (writes_modules || side_files.iter().any(|it| it.is_some()))
    {
        return Err(
            usage(format!("{} inputs cannot share one output", flags.inputs.len())).help("give `--out-dir DIR`")
        );
    }
    if flags.out_dir.is_some() && (flags.inputs.is_empty() || flags.inputs.iter().any(|path| is_standard_stream(path)))
    {
        return Err(usage("`--out-dir` names each output after its input, and standard input has no name")
            .help("give `-o FILE`"));
    }
    let is_module = |path: &&PathBuf| path.extension().is_some_and(|it| it == "bc" || it == "ll") && path.is_file();
    if let Some(path) = flags.report.as_ref().filter(is_module).filter(|_| flags.inputs.is_empty()) {
        let error = usage(format!("by its name `{}` is an input, and `--report` would replace it", path.display()));
        return Err(error.help("it takes the name of the page: write `--report page.html`"));
    }
    if writes_modules && would_garble_terminal(flags, extension) {
        let warning = Diagnostic::warning("binary output is not written to a terminal");
        terminal.report(&warning.help("give `-S`, `-o FILE` or `-f`"));
        writes_modules = false;
    }
    let inputs = if flags.inputs.is_empty() { &["-".into()][..] } else { &flags.inputs };
    Ok(inputs.iter().map(|input| job(flags, input, extension, writes_modules)).collect())
}

/// The reports that `line` asks for, even if it has a mistake.
pub(crate) fn reports(line: &CommandLine) -> Vec<PathBuf> {
    let Some(report) = line.value("report").map(Path::new) else { return Vec::new() };
    let Some(folder) = line.value("out-dir").map(Path::new) else { return vec![report.to_owned()] };
    line.inputs.iter().map(|input| side_path(Some(folder), &Job::new(Source::file(input)), report)).collect()
}

fn job(flags: &Flags, input: &Path, extension: &str, writes_module: bool) -> Job {
    let mut job = Job::new(Source::file(input));
    job.validate_against = flags.validate_against.as_ref().map(Source::file);
    let module = writes_module.then(|| match &flags.out_dir {
        Some(folder) => in_folder(folder, &job, OsStr::new(extension)),
        None => flags.output.clone().unwrap_or_else(|| "-".into()),
    });
    let side_file =
        |given: &Option<PathBuf>| given.as_ref().map(|given| side_path(flags.out_dir.as_deref(), &job, given));
    let [manifest, report, remarks, trace] =
        [&flags.kernel_manifest, &flags.report, &flags.pass_remarks_output, &flags.time_trace_file].map(side_file);
    let thin_link = side_file(&flags.thin_link_bitcode_file);
    (job.manifest, job.thin_link, job.report, job.remarks) = (manifest, thin_link, report, remarks);
    job.trace = flags.time_trace.then(|| trace.unwrap_or_else(|| default_trace(&job, module.as_deref())));
    // `-o` may name the input, but nobody typed the names that `--out-dir` makes.
    job.may_replace_input = flags.out_dir.is_none() && writes_module;
    job.output = if flags.print_pipeline_passes { Some("-".into()) } else { module };
    job
}

fn extension(flags: &Flags, recipe: &Recipe) -> &'static str {
    if let Some(options) = recipe.device.as_ref().filter(|_| device::makes_image(flags)) {
        return device::extension(options);
    }
    match flags.filetype {
        Some(FileType::Asm) => "s",
        Some(FileType::Obj) => "o",
        None if flags.text => "ll",
        None => "bc",
    }
}

fn would_garble_terminal(flags: &Flags, extension: &str) -> bool {
    matches!(extension, "o" | "bc" | "cubin" | "hsaco")
        && flags.out_dir.is_none()
        && flags.output.as_deref().is_none_or(is_standard_stream)
        && !flags.force
        && std::io::stdout().is_terminal()
}

/// Where a file that a flag names goes. With `--out-dir` each input has its own.
fn side_path(out_dir: Option<&Path>, job: &Job, given: &Path) -> PathBuf {
    match (out_dir, given.file_name()) {
        (Some(folder), Some(name)) => in_folder(folder, job, name),
        _ => given.to_owned(),
    }
}

/// `FOLDER/STEM.SUFFIX`.
fn in_folder(folder: &Path, job: &Job, suffix: &OsStr) -> PathBuf {
    folder.join([job.stem(), suffix].join(OsStr::new(".")))
}

fn default_trace(job: &Job, module: Option<&Path>) -> PathBuf {
    let beside = module.filter(|path| !is_standard_stream(path) && !path.starts_with("/dev"));
    [beside.map_or(job.stem(), Path::as_os_str), OsStr::new(".time-trace")].join(OsStr::new("")).into()
}
