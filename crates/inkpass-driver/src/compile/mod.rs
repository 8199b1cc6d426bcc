//! The steps of a recipe, inside a worker: read, verify, link, run the passes, verify, write.

mod stages;

use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use inkpass::codegen::{self, FileType};
use inkpass::inkwell::context::Context;
use inkpass::inkwell::module::Module;
use inkpass::{
    CallStackLevel, Error, ErrorKind, Observer, OptLevel, Result, RunOptions, Source, Validate, ir, verify_result,
};
use inkpass_device::{Build, Image};
use inkpass_gpu::Manifest;
use inkpass_report::Report;
use tracing::debug;

use crate::capture::{Capture, StopAtBrokenIr};
use crate::console::Setting;
use crate::os::{self, Recorder};
use crate::output::Staged;
use crate::recipe::{Product, Recipe};
use crate::reporter::Reporter;
use crate::task::{Purpose, Stage, Task};
use crate::trail::{self, Trail};
use crate::units::{self, Made};
use crate::{processor, second_core};

/// Its name in a report.
const CODE_GENERATION: &str = "(code generation)";

// Processor time for reading, so that a busy machine changes nothing. Sound input needs about a hundredth of it.
const READING_SECONDS: u64 = 4;
const READING_SECONDS_PER_MIB: u64 = 2;

/// Follows the recipe. Returns the output, and then the manifest, of those that the job asks for.
pub(crate) fn run(
    task: &Task<'_>,
    purpose: Purpose<'_>,
    recorder: &'static Recorder,
    context: &'static Context,
    reporter: &mut Reporter<'_>,
) -> Result<Vec<Staged>> {
    Compilation { task, recipe: &task.driver.recipe, purpose, recorder, context, trail: Trail::new(recorder), reporter }
        .run()
}

struct Compilation<'a, 'r> {
    task: &'a Task<'a>,
    recipe: &'a Recipe,
    purpose: Purpose<'a>,
    recorder: &'static Recorder,
    context: &'static Context,
    trail: Trail,
    reporter: &'a mut Reporter<'r>,
}

impl Compilation<'_, '_> {
    fn run(&mut self) -> Result<Vec<Staged>> {
        let made = match self.task.stage {
            Stage::Whole => return self.whole(),
            Stage::Write(finished) => return self.write_finished(finished),
            Stage::Join(division, codes, records) => return self.join(division, codes, records),
            Stage::Divide => self.divide()?,
            Stage::Unit(unit) => self.compile_unit(unit)?,
            Stage::Launch(launcher, unit, key) => {
                self.trail.enter(trail::LAUNCHING);
                Some(Made::Launched(Box::new(units::launch(self.task, launcher, unit, key)?)))
            }
        };
        made.map(|made| self.reporter.hand_on(made)).transpose().map(|_| Vec::new())
    }

    fn whole(&mut self) -> Result<Vec<Staged>> {
        let (recipe, job) = (self.recipe, self.task.job);
        if let Some(other) = self.task.validate_against {
            return self.compare(other).map(|()| Vec::new());
        }
        // Never freed: the process is about to end, and freeing a module takes longer than most passes.
        let (module, libraries) = self.read_in_time(Self::prepare)?;
        let module = Box::leak(Box::new(module));
        let mut build = recipe.device.as_ref().map(|options| Build::new(module, options)).transpose()?;
        if matches!(recipe.product, Product::ExpandedPipeline) {
            return self.write(module, build.as_ref(), &mut None);
        }
        let may_have_changed = self.run_passes(module, build.as_mut(), libraries)?;
        let mut verdict = None;
        if recipe.run_options.verify_output && may_have_changed {
            self.trail.enter(trail::VERIFYING);
            // What is written is only staged, so nobody sees it unless the verdict is good.
            verdict = self.can_verify_while_writing().then(|| second_core::begin(|| verify_result(module))).flatten();
            if verdict.is_none() {
                verify_result(module)?;
            }
        }
        if self.purpose != Purpose::Compile {
            return Ok(Vec::new());
        }
        // Taken first, as the back end rewrites kernels.
        let mut manifest = match (&job.manifest, &build) {
            (None, _) => None,
            // An image comes with its own.
            _ if matches!(recipe.product, Product::Image) => None,
            (Some(_), Some(build)) => Some(build.manifest(module)?),
            (Some(_), None) => Some(Manifest::of(module, &recipe.targets)?),
        };
        let mut staged = self.write(module, build.as_ref(), &mut manifest)?;
        if let Some(pending) = verdict {
            pending.finish(|| verify_result(module))?;
        }
        if let (Some(path), Some(manifest)) = (&job.manifest, manifest) {
            staged.push(Staged::manifest(path, &manifest)?);
        }
        Ok(staged)
    }

    fn compare(&mut self, other: &Source) -> Result<()> {
        // In one context the second module's named types would be renamed. Never freed, like the first.
        let other_context = &*Box::leak(Box::new(Context::create()));
        let modules = ManuallyDrop::new(self.read_in_time(|this| {
            this.trail.enter(trail::READING);
            let before = this.load(this.task.input)?;
            this.trail.enter(trail::READING_OTHER);
            let after = this.load_into(other, other_context).map_err(|mut error| {
                error.diagnostic_mut().input = Some(other.name().display().to_string());
                error
            })?;
            Ok((before, after))
        })?);
        self.trail.enter(trail::COMPARING);
        let result = inkpass::validate_with(self.recipe.pipeline.registry(), &modules.0, &modules.1);
        self.reporter.validated(result.as_ref().unwrap_or_else(|error| error.validation()));
        result.map(drop)
    }

    /// A cycle of debug scopes keeps LLVM's verifier going for ever, so reading has a limit even with no timeout.
    fn read_in_time<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let task = self.task;
        if task.time_left.is_some() {
            return read(self);
        }
        let sources = task.libraries.iter().map(AsRef::as_ref).chain([task.input]).chain(task.validate_against);
        let bytes = sources.map(Source::size).fold(0, u64::saturating_add);
        os::with_processor_time(READING_SECONDS + (bytes >> 20) * READING_SECONDS_PER_MIB, || read(self))
    }

    /// The module as the first pass sees it, and the libraries if they are for a device's build to link.
    fn prepare(&mut self) -> Result<(Module<'static>, Vec<Module<'static>>)> {
        let (task, recipe) = (self.task, self.recipe);
        self.trail.enter(trail::READING);
        let mut module = self.load(task.input)?;
        if !task.libraries.is_empty() {
            self.trail.enter(trail::LINKING);
            let mut libraries = task.libraries.iter().map(|library| self.load(library)).collect::<Result<Vec<_>>>()?;
            if recipe.device.is_some() {
                for module in libraries.iter_mut().chain([&mut module]) {
                    self.set_attributes(module)?;
                }
                return Ok((module, libraries));
            }
            self.reporter.report_all(&inkpass_gpu::link_for(&recipe.pipeline, &mut module, libraries)?);
            if recipe.load_options.verify {
                inkpass::verify(&module)?;
            }
        }
        self.set_attributes(&mut module)?;
        Ok((module, Vec::new()))
    }

    /// Gives the functions the processor, and what LLVM's options say of frame pointers, denormals and the like.
    fn set_attributes(&self, module: &mut Module<'_>) -> Result<()> {
        let RunOptions { cpu, features, .. } = &self.recipe.run_options;
        // A device's build chooses the processor by itself.
        if self.recipe.device.is_none() && (!cpu.is_empty() || !features.is_empty()) {
            let triple = ir::Module::view(module, |module| module.triple());
            codegen::check_cpu(&triple, cpu, Some(self.reporter.console.name_of(Setting::Cpu)))?;
            codegen::set_function_attributes(module, cpu, features);
        } else if inkpass::process::has_llvm_options() {
            codegen::set_function_attributes(module, "", "");
        }
        Ok(())
    }

    fn load(&mut self, source: &Source) -> Result<Module<'static>> {
        self.load_into(source, self.context)
    }

    fn load_into(&mut self, source: &Source, context: &'static Context) -> Result<Module<'static>> {
        let (module, warnings) = source.load_with(context, &self.recipe.load_options)?;
        self.reporter.report_all(&warnings);
        Ok(module)
    }

    /// Returns whether the module may have changed. LLVM's passes are not taken at their word that it has not.
    fn run_passes(
        &mut self,
        module: &mut Module<'static>,
        build: Option<&mut Build>,
        libraries: Vec<Module<'static>>,
    ) -> Result<bool> {
        let pipeline = &self.recipe.pipeline;
        self.trail.enter(trail::RUNNING_PASSES);
        self.start_page(module);
        let outcome = self.observed(|options, observers| {
            let Some(build) = build else { return pipeline.run_with(module, options, observers) };
            let mut outcome = build.lower(module, libraries, options, observers)?;
            outcome.append(pipeline.run_with(module, &build.run_options(options), observers)?);
            build.check(module, options, observers)?;
            Ok(outcome)
        })?;
        if let Some(page) = &mut self.reporter.page {
            page.finish(module);
        }
        self.reporter.check_followed(self.recipe.report_functions.as_ref());
        self.reporter.report_outcome(&outcome);
        Ok(outcome.changed() || pipeline.has_llvm_passes())
    }

    fn start_page(&mut self, module: &Module<'_>) {
        if let Some(page) = &mut self.reporter.page {
            page.start(module);
        }
    }

    /// Generates the image, and shows its code in the report.
    fn emit(&mut self, build: &Build, module: &mut Module<'static>) -> Result<Image> {
        self.trail.enter(trail::GENERATING_CODE);
        let start = Instant::now();
        if !self.reporter.page.as_ref().is_some_and(Report::follows_any) {
            let image = self.observed(|options, observers| build.emit(module, options, observers))?;
            self.note_time(CODE_GENERATION, start.elapsed());
            return Ok(image);
        }
        let (image, inspection) =
            self.observed(|options, observers| build.emit_inspected(module, options, observers))?;
        self.note_time(CODE_GENERATION, start.elapsed().saturating_sub(inspection.time));
        self.reporter.report_all(&inspection.diagnostics);
        if let Some(page) = &mut self.reporter.page {
            page.add_manifest(&inspection.manifest);
            page.add_code(inspection.listings);
        }
        Ok(image)
    }

    fn note_time(&mut self, name: &str, time: Duration) {
        if let Some(page) = &mut self.reporter.page {
            page.add_time(name, time);
        }
    }

    /// Gives `run` the options and observers that every pipeline in a worker runs with.
    fn observed<T>(&mut self, run: impl FnOnce(&RunOptions, &mut [&mut dyn Observer]) -> T) -> T {
        let mut options = self.recipe.run_options.clone();
        options.verify_edits &= options.verify_output;
        // The worker verifies by itself, to say when it does and to use a second core.
        (options.verify_input, options.verify_output) = (false, false);
        // The parent needs the names of the passes, and the console trims what it prints.
        options.call_stack_level = options.call_stack_level.max(CallStackLevel::Context);
        options.verify_each |= self.purpose == Purpose::Blame;
        if self.purpose != Purpose::Compile {
            // A replay knows where to stop, and validation changes nothing on the way there.
            options.validate = Validate::Off;
        }
        let (mut capture, mut stop) = (None, StopAtBrokenIr);
        let mut observers: Vec<&mut dyn Observer> = vec![&mut self.trail, &mut *self.reporter];
        if let Purpose::Capture(number, path) = self.purpose {
            observers.push(capture.insert(Capture { number, path, recorder: self.recorder }));
        }
        if options.verify_each {
            observers.push(&mut stop);
        }
        run(&options, &mut observers)
    }

    /// A back end changes the module and may say things; the writer does neither. A batch has no idle core.
    fn can_verify_while_writing(&self) -> bool {
        let only_writes =
            self.task.job.output.is_some() && matches!(self.recipe.product, Product::Bitcode | Product::Text);
        only_writes && self.purpose == Purpose::Compile && self.task.is_alone && self.task.is_large()
    }

    /// Generating an image adds to `manifest` what the vendor's tools measured.
    fn write(
        &mut self,
        module: &mut Module<'static>,
        build: Option<&Build>,
        manifest: &mut Option<Manifest>,
    ) -> Result<Vec<Staged>> {
        let recipe = self.recipe;
        let output = self.task.job.output.as_deref();
        self.trail.enter(trail::WRITING);
        let staged = match recipe.product {
            Product::Bitcode => output.map(|path| Staged::write(path, |to| codegen::write_bitcode(module, to))),
            Product::Text => output.map(|path| Staged::write(path, |to| codegen::write_text(module, to))),
            Product::SummarizedBitcode(summary) => {
                output.map(|path| Staged::bytes(path, &codegen::summarized_bitcode(module, summary)))
            }
            Product::SummarizedText(summary) => {
                output.map(|path| Staged::bytes(path, &codegen::summarized_text(module, summary)))
            }
            Product::ThinLto(options) => {
                let made = codegen::thin_lto_bitcode(module, options);
                let files = [(output, made.whole), (self.task.job.thin_link.as_deref(), made.for_thin_link)];
                return files.iter().filter_map(|(path, bytes)| path.map(|path| Staged::bytes(path, bytes))).collect();
            }
            Product::Code(file_type, level) => {
                let code = self.generate_code(module, file_type, level)?;
                output.map(|path| Staged::bytes(path, &code))
            }
            Product::Image => {
                let build = build.ok_or_else(|| Error::of_kind(ErrorKind::Usage, "an image needs `Recipe::device`"))?;
                let image = self.emit(build, module)?;
                self.reporter.report_all(&image.diagnostics);
                *manifest = Some(image.manifest);
                output.map(|path| Staged::bytes(path, &image.bytes))
            }
            Product::ExpandedPipeline => {
                let options = build.map_or(recipe.run_options.clone(), |build| build.run_options(&recipe.run_options));
                let text = recipe.pipeline.expand(module, &options)? + "\n";
                output.map(|path| Staged::bytes(path, text.as_bytes()))
            }
        };
        staged.into_iter().collect()
    }

    fn generate_code(&mut self, module: &mut Module<'static>, file_type: FileType, level: OptLevel) -> Result<Vec<u8>> {
        self.trail.enter(trail::GENERATING_CODE);
        let (recipe, console) = (self.recipe, self.reporter.console);
        let (triple, cpu, features) = ir::Module::view(module, |module| {
            let triple = processor::triple(module, console)?;
            codegen::check_file_type(&triple, file_type)?;
            processor::choose(module, recipe, console).map(|(cpu, features)| (triple, cpu, features))
        })?;
        debug!(triple, cpu, features, ?level, "generating code");
        // Never freed, like the module.
        let mut machine = ManuallyDrop::new(codegen::Machine::new(&triple, &cpu, &features, level)?);
        machine.tune(&recipe.run_options.tuning);
        let start = Instant::now();
        let code = machine.emit_unverified(module, file_type)?;
        self.note_time(CODE_GENERATION, start.elapsed());
        self.reporter.report_all(&code.diagnostics);
        Ok(code.bytes)
    }
}
