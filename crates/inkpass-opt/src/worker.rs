//! One module, in a child process: read, verify, run the passes, verify, write.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use inkpass::inkwell::context::Context;
use inkpass::inkwell::module::Module;
use inkpass::internal::catch_panic;
use inkpass::internal::llvm::process::{self, Recorder};
use inkpass::internal::llvm::{messages, modules, options, target};
use inkpass::{Diagnostic, Observer, Outcome, PassEvent, Result, Severity, Source, ir};
use inkpass_gpu::Manifest;

use crate::console::{Console, write_error_stream};
use crate::output::{Staged, is_standard_stream};
use crate::plan::{Job, Plan};
use crate::report::Report;
use crate::reproducer::Capture;
use crate::trail::{self, Trail};
use crate::{codegen, usage, verification, watchdog};

/// More than bitcode grows to once it is loaded and cloned.
const HEAP_PER_INPUT_BYTE: usize = 64;
/// More than a back end's tables take, however small the module.
const HEAP_FOR_BACK_END: usize = 16 << 20;

/// Why a worker runs.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Transform,
    /// After a failure: verify after each pass, and write nothing.
    Blame,
    /// After a failure: save the IR as it is before the pass with this number, and stop.
    Capture(u64, &'a Path),
}

/// Prints warnings and remarks, and sends errors to the parent at once, in case a crash follows.
struct Reporter<'a> {
    console: Console,
    input: String,
    to_parent: &'a File,
    has_sent_error: bool,
    /// For `--report`. It is here so that it also hears what reading and code generation say.
    page: Option<Report<'a>>,
    remarks_are_for_page: bool,
}

impl Observer for Reporter<'_> {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        self.page.iter_mut().for_each(|page| page.before_pass(pass));
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        self.page.iter_mut().for_each(|page| page.after_pass(pass, changed));
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.page.iter_mut().for_each(|page| page.diagnostic(diagnostic));
        if diagnostic.severity == Severity::Remark && self.remarks_are_for_page {
            return;
        }
        let mut diagnostic = diagnostic.clone();
        diagnostic.input.get_or_insert_with(|| self.input.clone());
        if diagnostic.severity != Severity::Error {
            return self.console.print(&diagnostic);
        }
        self.has_sent_error = true;
        // Should this fail, the parent still learns of a failure from the exit status.
        drop(serde_json::to_vec(&diagnostic).map(|line| self.to_parent.write_all(&line)));
    }
}

struct Worker<'a> {
    plan: &'a Plan,
    job: &'a Job,
    purpose: Purpose<'a>,
    recorder: &'static Recorder,
    trail: Trail,
    reporter: Reporter<'a>,
    staged: Vec<Staged>,
}

/// Does the job, and returns the process's exit status.
pub(crate) fn run(plan: &Plan, job: &Job, purpose: Purpose<'_>, recorder: &'static Recorder, to_parent: &File) -> i32 {
    let input = job.source.name().display().to_string();
    let wants_page = plan.flags.report.is_some() && matches!(purpose, Purpose::Transform);
    let page = wants_page.then(|| Report::new(&input, &plan.pipeline.to_string(), &plan.targets));
    let remarks_are_for_page = plan.run_options.remarks;
    let reporter =
        Reporter { console: plan.console, input, to_parent, has_sent_error: false, page, remarks_are_for_page };
    let mut worker = Worker { plan, job, purpose, recorder, trail: Trail::new(recorder), reporter, staged: Vec::new() };
    // A limit counts address space, touched or not.
    if (job.is_large() || plan.flags.filetype.is_some()) && plan.flags.memory_limit.is_none() {
        process::reserve_heap(job.source.size() as usize * HEAP_PER_INPUT_BYTE + HEAP_FOR_BACK_END);
    }
    // Never freed: the process is about to end, and freeing a module takes longer than most passes.
    let context = Box::leak(Box::new(Context::create()));
    let Err(error) =
        inkpass::internal::with_call_stack_level(plan.flags.call_stack_level, || catch_panic(|| worker.work(context)))
    else {
        return 0;
    };
    if !worker.reporter.has_sent_error {
        worker.report([error.diagnostic()].into_iter().chain(error.others()));
    }
    // The report shows the error, and is the only output of a failure. Not writing it would add nothing to the error.
    worker.staged.clear();
    drop(catch_panic(|| worker.stage_report().and_then(|()| worker.staged.drain(..).try_for_each(Staged::commit))));
    1
}

impl Worker<'_> {
    fn report<'d>(&mut self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.reporter.diagnostic(diagnostic));
    }

    fn work(&mut self, context: &'static Context) -> Result<()> {
        let flags = &self.plan.flags;
        if flags.time_trace {
            let (result, trace) = options::time_trace(flags.time_trace_granularity, || self.with_remarks_file(context));
            result?;
            let path = self.time_trace_path();
            self.staged.push(Staged::bytes(&path, &trace)?);
        } else {
            self.with_remarks_file(context)?;
        }
        self.stage_report()?;
        match self.purpose {
            // The module goes last, so that a build tool that sees it can count on the rest.
            Purpose::Transform => self.staged.drain(..).rev().try_for_each(Staged::commit),
            Purpose::Blame | Purpose::Capture(..) => Ok(()),
        }
    }

    fn time_trace_path(&self) -> PathBuf {
        if let Some(given) = &self.plan.flags.time_trace_file {
            return self.plan.side_path(self.job, given);
        }
        let output = self.job.output.clone().filter(|path| !is_standard_stream(path) && !path.starts_with("/dev"));
        let mut name = output.map_or_else(|| self.job.stem.clone(), PathBuf::into_os_string);
        name.push(".time-trace");
        name.into()
    }

    fn stage_side_file(&mut self, given: &Path, bytes: &[u8]) -> Result<()> {
        self.staged.push(Staged::bytes(&self.plan.side_path(self.job, given), bytes)?);
        Ok(())
    }

    fn stage_report(&mut self) -> Result<()> {
        let Some((path, page)) = self.plan.flags.report.as_ref().zip(self.reporter.page.take()) else { return Ok(()) };
        self.stage_side_file(path, page.into_html().as_bytes())
    }

    fn with_remarks_file(&mut self, context: &'static Context) -> Result<()> {
        let flags = &self.plan.flags;
        let Some(path) = &flags.pass_remarks_output else { return self.transform(context) };
        let how =
            (flags.pass_remarks_filter.as_str(), flags.pass_remarks_format.as_str(), flags.pass_remarks_with_hotness);
        let (result, remarks) = messages::record_remarks(context, how, || self.transform(context))
            .map_err(|cause| usage(format!("cannot record remarks: {cause}")))?;
        result?;
        self.stage_side_file(path, &remarks)
    }

    fn transform(&mut self, context: &'static Context) -> Result<()> {
        let (plan, flags) = (self.plan, &self.plan.flags);
        let module = Box::leak(Box::new(watchdog::guard(plan, self.job, || self.prepare(context))?));
        if flags.print_pipeline_passes {
            let text = plan.pipeline.expand(module, &plan.run_options)? + "\n";
            return Staged::bytes(Path::new("-"), text.as_bytes())?.commit();
        }
        self.reporter.page.iter_mut().for_each(|page| ir::Module::view(module, |module| page.start(module)));
        let outcome = self.run_passes(module)?;
        self.reporter.page.iter_mut().for_each(|page| ir::Module::view(module, |module| page.finish(module)));
        if flags.stats {
            print_counters(&outcome);
        }
        let mut second_core = None;
        if !flags.disable_verify && (outcome.changed() || plan.pipeline.has_llvm_passes()) {
            self.trail.enter("verifying the result");
            second_core = verification::begin(module, self.can_verify_while_writing())?;
        }
        if !matches!(self.purpose, Purpose::Transform) {
            return Ok(());
        }
        // Taken first, as the back end rewrites kernels.
        let manifest = flags.kernel_manifest.as_ref().map(|_| Manifest::of(module, &plan.targets)).transpose()?;
        self.write(module)?;
        second_core.map_or(Ok(()), |pending| pending.finish(module))?;
        if let Some((path, manifest)) = flags.kernel_manifest.as_ref().zip(manifest) {
            self.stage_side_file(path, (serde_json::to_string_pretty(&manifest).map_err(usage)? + "\n").as_bytes())?;
        }
        Ok(())
    }

    /// A back end changes the module and may say things; the writer does neither. A batch has no idle core.
    fn can_verify_while_writing(&self) -> bool {
        let is_plain = self.job.output.is_some() && self.plan.flags.filetype.is_none();
        is_plain && matches!(self.purpose, Purpose::Transform) && self.plan.jobs.len() == 1 && self.job.is_large()
    }

    fn load(&mut self, source: &Source, context: &'static Context) -> Result<Module<'static>> {
        let flags = &self.plan.flags;
        let mut options = inkpass::LoadOptions::default();
        (options.triple, options.data_layout) = (flags.mtriple.clone(), flags.data_layout.clone());
        (options.strip_debug, options.verify) = (flags.strip_debug, !flags.disable_verify);
        let (module, warnings) = source.load_with(context, &options)?;
        self.report(&warnings);
        Ok(module)
    }

    /// The module as the first pass sees it.
    fn prepare(&mut self, context: &'static Context) -> Result<Module<'static>> {
        let plan = self.plan;
        self.trail.enter(trail::READING);
        let mut module = self.load(&self.job.source, context)?;
        if !plan.libraries.is_empty() {
            self.trail.enter("reading and linking the libraries");
            let libraries =
                plan.libraries.iter().map(|library| self.load(library, context)).collect::<Result<Vec<_>>>()?;
            self.report(&inkpass::link(&mut module, libraries)?);
            if !plan.flags.disable_verify {
                inkpass::verify(&module)?;
            }
        }
        let (cpu, features) = (&plan.run_options.cpu, &plan.run_options.features);
        if !cpu.is_empty() {
            codegen::check_cpu(&ir::Module::view(&module, |module| module.triple()), cpu, &format!("`-mcpu={cpu}`"))?;
        }
        if !cpu.is_empty() || !features.is_empty() {
            target::set_function_attributes(&module, cpu, features);
        }
        Ok(module)
    }

    fn run_passes(&mut self, module: &mut Module<'static>) -> Result<Outcome> {
        self.trail.enter(trail::RUNNING_PASSES);
        let mut options = self.plan.run_options.clone();
        // The parent needs the names of the passes, and trims what it prints.
        options.call_stack_level = options.call_stack_level.max(inkpass::CallStackLevel::Context);
        options.verify_each |= matches!(self.purpose, Purpose::Blame);
        let mut capture = match self.purpose {
            Purpose::Capture(number, path) => Some(Capture { number, path, recorder: self.recorder }),
            _ => None,
        };
        let mut stop = StopAtError;
        let mut observers: Vec<&mut dyn Observer> = vec![&mut self.trail, &mut self.reporter];
        observers.extend(capture.as_mut().map(|capture| capture as &mut dyn Observer));
        if options.verify_each {
            observers.push(&mut stop);
        }
        self.plan.pipeline.run_with(module, &options, &mut observers)
    }

    fn write(&mut self, module: &Module<'static>) -> Result<()> {
        let flags = &self.plan.flags;
        if let Some(kind) = flags.filetype {
            self.trail.enter(trail::GENERATING_CODE);
            let (code, said) = codegen::compile(self.plan, module, kind)?;
            self.report(&said);
            self.staged.extend(self.job.output.as_ref().map(|path| Staged::bytes(path, &code)).transpose()?);
        } else if let Some(path) = &self.job.output {
            self.trail.enter("writing the output");
            self.staged.push(Staged::write(path, |to| {
                ir::Module::view(module, |module| modules::write(module, flags.text, to))
            })?);
        }
        Ok(())
    }
}

/// LLVM would go on to run its required passes on IR that is known to be broken.
struct StopAtError;

impl Observer for StopAtError {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.kind == Some(inkpass::ErrorKind::BrokenIr) {
            process::exit(1);
        }
    }
}

/// In the layout of opt's `-stats`.
fn print_counters(outcome: &Outcome) {
    let rule = format!("==={}===", "-".repeat(73));
    let lines: String = outcome.counters().map(|(pass, what, total)| format!("{total:>8} {pass} - {what}\n")).collect();
    write_error_stream(format!("{rule}\n{:^79}\n{rule}\n\n{lines}\n", "... Statistics Collected ...").as_bytes());
}
