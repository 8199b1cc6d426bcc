//! What to do, checked as far as it can be before any module is read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use inkpass::{Diagnostic, Error, ErrorKind, Pipeline, Registry, Result, RunOptions, Source};
use inkpass_gpu::Targets;

use crate::arguments::{Arguments, Given};
use crate::console::Console;
use crate::flags::{FileType, Flags};
use crate::output::is_standard_stream;
use crate::{codegen, usage};

pub(crate) struct Plan {
    pub(crate) flags: Flags,
    pub(crate) options: Vec<Given>,
    pub(crate) pipeline: Pipeline,
    pub(crate) run_options: RunOptions,
    pub(crate) targets: Targets,
    pub(crate) libraries: Vec<Source>,
    pub(crate) console: Console,
    pub(crate) jobs: Vec<Job>,
}

/// One module.
pub(crate) struct Job {
    pub(crate) source: Source,
    /// The input's file name without its last extension.
    pub(crate) stem: OsString,
    pub(crate) output: Option<PathBuf>,
}

impl Job {
    /// Whether the input is large enough to repay a huge page or a fork.
    pub(crate) fn is_large(&self) -> bool {
        self.source.size() >= 64 << 10
    }
}

impl Plan {
    pub(crate) fn new(
        Arguments { flags, options }: Arguments,
        registry: &Registry,
        targets: Targets,
        console: Console,
    ) -> Result<Self> {
        let default = flags.level.as_ref().map(|level| format!("default<O{level}>"));
        let parts = flags.pass_flag.iter().chain(&flags.passes).chain(&default).filter(|part| !part.is_empty());
        let mut pipeline = registry.pipeline(&parts.cloned().collect::<Vec<_>>().join(","))?;
        flags.passes_ep.iter().try_for_each(|(point, text)| pipeline.extend(*point, text))?;

        let mut run_options = RunOptions::default();
        // The worker verifies by itself, to say when it does and to use a second core.
        (run_options.verify_input, run_options.verify_output) = (false, false);
        run_options.verify_each = flags.verify_each;
        run_options.call_stack_level = flags.call_stack_level;
        run_options.logging = flags.debug_pass_manager.map(Into::into).unwrap_or_default();
        run_options.debugify_each = flags.debugify_each;
        // A report shows the remarks that LLVM's options pick, or else all of them.
        let picks_remarks = |given: &Given| {
            matches!(given.name.as_str(), "pass-remarks" | "pass-remarks-missed" | "pass-remarks-analysis")
        };
        run_options.remarks = flags.report.is_some() && !options.iter().any(picks_remarks);
        (run_options.cpu, run_options.features) = codegen::requested(&flags);
        codegen::check_layout(&flags.data_layout)?;

        let libraries = flags.link.iter().map(|path| open(path)).collect::<Result<_>>()?;
        let mut plan = Self { flags, options, pipeline, run_options, targets, libraries, console, jobs: Vec::new() };
        plan.jobs = plan.list_jobs()?;
        plan.refuse_collisions()?;
        plan.refuse_replacing_inputs()?;
        for folder in [&plan.flags.out_dir, &plan.flags.reproducer_dir].into_iter().flatten() {
            std::fs::create_dir_all(folder).map_err(|cause| {
                Error::of_kind(ErrorKind::Output, format!("cannot make the folder `{}`: {cause}", folder.display()))
            })?;
        }
        Ok(plan)
    }

    /// Whether inputs are treated as many, even if there is one.
    pub(crate) fn is_batch(&self) -> bool {
        self.flags.out_dir.is_some() || self.flags.inputs.len() > 1
    }

    fn list_jobs(&self) -> Result<Vec<Job>> {
        let flags = &self.flags;
        let writes_modules = !flags.disable_output && !flags.print_pipeline_passes;
        if flags.inputs.len() > 1 && flags.out_dir.is_none() && (writes_modules || self.side_files().next().is_some()) {
            return Err(
                usage(format!("{} inputs cannot share one output", flags.inputs.len())).help("give `--out-dir DIR`")
            );
        }
        if flags.out_dir.is_some()
            && (flags.inputs.is_empty() || flags.inputs.iter().any(|path| is_standard_stream(path)))
        {
            return Err(usage("`--out-dir` names each output after its input, and standard input has no name")
                .help("give `-o FILE`"));
        }
        let extension = match flags.filetype {
            Some(FileType::Asm) => ".s",
            Some(FileType::Obj) => ".o",
            None if flags.text => ".ll",
            None => ".bc",
        };
        let single = flags.output.clone().unwrap_or_else(|| "-".into());
        let garbles_terminal = matches!(extension, ".o" | ".bc")
            && flags.out_dir.is_none()
            && is_standard_stream(&single)
            && std::io::stdout().is_terminal()
            && !flags.force;
        if writes_modules && garbles_terminal {
            self.console.print(
                &Diagnostic::warning("binary output is not written to a terminal").help("give `-S`, `-o FILE` or `-f`"),
            );
        }
        let inputs = if flags.inputs.is_empty() { &["-".into()][..] } else { &flags.inputs };
        let job = |path: &PathBuf| {
            let stem = path.file_stem().filter(|_| !is_standard_stream(path)).unwrap_or(OsStr::new("stdin")).to_owned();
            let named =
                flags.out_dir.as_ref().map(|folder| folder.join([&stem, OsStr::new(extension)].join(OsStr::new(""))));
            let output = Some(named.unwrap_or_else(|| single.clone())).filter(|_| writes_modules && !garbles_terminal);
            Ok(Job { source: open(path)?, stem, output })
        };
        inputs.iter().map(job).collect()
    }

    fn side_files(&self) -> impl Iterator<Item = &PathBuf> {
        let flags = &self.flags;
        [&flags.kernel_manifest, &flags.pass_remarks_output, &flags.time_trace_file, &flags.report]
            .into_iter()
            .flatten()
    }

    /// Where a file that a flag names goes. With `--out-dir` each input has its own: `DIR/STEM.FILE`.
    pub(crate) fn side_path(&self, job: &Job, given: &Path) -> PathBuf {
        match (&self.flags.out_dir, given.file_name()) {
            (Some(folder), Some(name)) => folder.join([&job.stem, name].join(OsStr::new("."))),
            _ => given.to_owned(),
        }
    }

    /// `-o` may name the input, but nobody typed the names that `--out-dir` makes.
    fn refuse_replacing_inputs(&self) -> Result<()> {
        for job in self.jobs.iter().filter(|_| self.flags.out_dir.is_some()) {
            let (input, output) = (job.source.name(), job.output.as_ref().and_then(|path| path.canonicalize().ok()));
            if output.is_some() && output == input.canonicalize().ok() {
                return Err(usage(format!("`{}` would be replaced by its own output", input.display()))
                    .help("give `--out-dir` another folder"));
            }
        }
        Ok(())
    }

    fn refuse_collisions(&self) -> Result<()> {
        let mut owners = HashMap::new();
        for job in &self.jobs {
            let reproducer =
                self.flags.reproducer_dir.as_ref().map(|folder| crate::reproducer::path(folder, job, "sh"));
            let side_files = self.side_files().map(|given| self.side_path(job, given));
            for path in job
                .output
                .clone()
                .into_iter()
                .chain(side_files)
                .chain(reproducer)
                .filter(|path| !path.starts_with("/dev/null"))
            {
                let (name, shown) = (job.source.name().display(), path.display().to_string());
                match owners.insert(path, job) {
                    Some(other) if std::ptr::eq(other, job) => {
                        return Err(usage(format!("two outputs would both be `{shown}`")));
                    }
                    Some(other) => {
                        return Err(usage(format!(
                            "`{}` and `{name}` would both be written to `{shown}`",
                            other.source.name().display()
                        ))
                        .help("rename one, or give each a run and a folder of its own"));
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }
}

/// A stream is read now, as a failure is replayed and a stream can be read only once.
fn open(path: &Path) -> Result<Source> {
    if is_standard_stream(path) {
        return Source::read("<stdin>", std::io::stdin());
    }
    let is_stream = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    match is_stream.then(|| std::fs::File::open(path)) {
        Some(Ok(stream)) => Source::read(path, stream),
        _ => Ok(Source::file(path)),
    }
}
