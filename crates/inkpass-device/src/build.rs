//! The steps from a front end's IR to an image, in their order.

use inkpass::inkwell::module::Module;
use inkpass::inkwell::targets::TargetTriple;
use inkpass::{Diagnostic, Observer, Outcome, Pipeline, Registry, Result, RunOptions, Severity, Step, ir};
use inkpass_gpu::{Manifest, Printf, SpecConstant, Targets};

use crate::address_spaces::{CONSTANT, GLOBAL};
use crate::gpu::Vendor;
use crate::image::{self, Image, Inspection};
use crate::libraries::{self, Found};
use crate::limits::{self, LARGEST_GROUP};
use crate::machine::{FloatMode, Machine};
use crate::options::{Format, Options};
use crate::passes::{self, Answers, Check, PartNames, Reflect, Retarget, SpecConstants};
use crate::supply::{self, Runner};
use crate::units::{self, Split, Unit};

/// Lowers, links, optimizes and compiles a valid module of SYCL or OpenCL kernels. It is used up.
///
/// A fatal error in LLVM's back end ends the process, as it ends llc. `inkpass-driver` contains that.
pub fn compile(module: &mut Module<'_>, options: &Options) -> Result<Image> {
    struct Keep(Vec<Diagnostic>);
    impl Observer for Keep {
        fn diagnostic(&mut self, diagnostic: &Diagnostic) {
            self.0.push(diagnostic.clone());
        }
    }
    let mut said = Keep(Vec::new());
    let mut build = Build::new(module, options)?;
    let run_options = build.run_options(&RunOptions::default());
    build.lower(module, [], &run_options, &mut [&mut said])?;
    Registry::new().build([Step::default_pipeline(options.level)])?.run_with(module, &run_options, &mut [&mut said])?;
    build.check(module, &run_options, &mut [&mut said])?;
    let mut image = build.emit(module, &run_options, &mut [&mut said])?;
    image.diagnostics.splice(0..0, said.0);
    Ok(image)
}

/// One module on its way to an image.
///
/// Call [`lower`](Self::lower); run your own pipeline, such as `default<O2>`, with [`run_options`](Self::run_options);
/// call [`check`](Self::check); and then [`emit`](Self::emit) or, to stop at IR, [`manifest`](Self::manifest).
/// The observers see each pass of these steps, and hear all that is said.
///
/// To spread the work, call [`divide`](Self::divide) after `lower`, take each unit through the other steps with a
/// build from [`of_unit`](Self::of_unit), and [`join`](crate::join) what they emit.
pub struct Build {
    options: Options,
    machine: Machine,
    registry: Registry,
    found: Found,
    printf: Option<Printf>,
    spec_constants: Vec<SpecConstant>,
    /// If it makes only a part of an image: what tells that from the others.
    part: Option<String>,
}

/// Runs the pipelines of one step.
struct Steps<'a, 'o> {
    options: RunOptions,
    observers: &'a mut [&'o mut dyn Observer],
    outcome: Outcome,
}

impl<'c> Runner<'c> for Steps<'_, '_> {
    fn run(&mut self, module: &mut Module<'c>, pipeline: &Pipeline) -> Result<()> {
        self.outcome.append(pipeline.run_with(module, &self.options, self.observers)?);
        Ok(())
    }

    fn report(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in &diagnostics {
            for observer in self.observers.iter_mut() {
                observer.diagnostic(diagnostic);
            }
        }
    }
}

impl Build {
    /// Fails if `module` is not for the processor's vendor.
    pub fn new(module: &Module<'_>, options: &Options) -> Result<Self> {
        let machine = ir::Module::view(module, |module| Machine::new(module, &options.gpu, &options.features))?;
        let mut registry = Registry::new();
        inkpass_gpu::register_with(&mut registry, &Targets::built_in(), options.lowering)?;
        passes::register_plain(&mut registry)?;
        let (found, printf, spec_constants, part) = Default::default();
        Ok(Self { options: options.clone(), machine, registry, found, printf, spec_constants, part })
    }

    /// The build of `module`, which was read from `unit` and is lowered already. `options` are the whole module's.
    pub fn of_unit(module: &Module<'_>, options: &Options, unit: &Unit) -> Result<Self> {
        let mut options = options.clone();
        options.features.clone_from(&unit.features);
        let mut build = Self::new(module, &options)?;
        build.machine.features = unit.features.split(',').map(str::to_owned).collect();
        build.found.lacking.clone_from(&unit.lacking);
        let first_kernel = unit.kernels.first().map_or("", String::as_str);
        build.part = unit.is_part.then(|| blake3::hash(first_kernel.as_bytes()).to_hex()[..12].to_owned());
        Ok(build)
    }

    /// The units of a module that is [lowered](Self::lower) and valid. There is at least one.
    ///
    /// Read the module into a context that [`prepare_for_units`](crate::prepare_for_units) has seen.
    pub fn divide(&self, module: &Module<'_>, split: Split) -> Result<Vec<Unit>> {
        Ok(self.divide_some(module, split, |_| true)?.into_iter().flatten().collect())
    }

    /// [`divide`](Self::divide), but it makes only the units whose index `is_wanted`. Forked processes can so share the work.
    pub fn divide_some(
        &self,
        module: &Module<'_>,
        split: Split,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<Option<Unit>>> {
        // Looked for first, so that its absence costs no wait.
        image::finisher(&self.options)?;
        units::divide(module, &self.options, &self.machine, &self.found.lacking, split, &is_wanted)
    }

    /// `base`, with the processor and features that LLVM's passes must optimize this module for.
    pub fn run_options(&self, base: &RunOptions) -> RunOptions {
        let mut options = base.clone();
        (options.cpu, options.features) = (self.machine.gpu.processor().to_owned(), self.machine.features.join(","));
        options
    }

    /// A step verifies as it is told to at its start and its end, and not round each of its pipelines.
    fn steps<'a, 'o>(&self, options: &RunOptions, observers: &'a mut [&'o mut dyn Observer]) -> Steps<'a, 'o> {
        let mut options = self.run_options(options);
        (options.verify_input, options.verify_output) = (false, false);
        Steps { options, observers, outcome: Outcome::default() }
    }

    /// Links in what is called, from `libraries` first; runs `gpu-lower`; and makes internal what no host can name.
    pub fn lower<'c>(
        &mut self,
        module: &mut Module<'c>,
        libraries: impl IntoIterator<Item = Module<'c>>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Outcome> {
        if options.verify_input {
            inkpass::verify(module)?;
        }
        let (vendor, mut steps) = (self.machine.vendor(), self.steps(options, observers));
        let mut linker = inkpass_gpu::linker(libraries)?;
        steps.report(linker.link(module)?);
        module.set_triple(&TargetTriple::create(vendor.triple()));
        let floats = ir::Module::view(module, FloatMode::of);
        self.prepare(module, &mut steps)?;

        // Nothing is lowered until all is linked, so that each kernel is cloned once, with all that it reaches in view.
        if !supply::wanted(module).is_empty() {
            self.found = libraries::find(&self.options, &self.machine, floats);
            let taken = self.found.paths.iter().filter(|_| self.options.verbose);
            steps.report(
                taken.map(|path| Diagnostic::new(Severity::Note, format!("using `{}`", path.display()))).collect(),
            );
            supply::builtins(module, &mut linker, vendor, &self.found.paths, &self.registry, &mut steps)?;
        }
        linker.finish(module);
        steps.report(ir::Module::view(module, supply::mistyped_calls));
        self.printf = ir::Module::view(module, Printf::used_by);
        if vendor == Vendor::Nvidia && !ir::Module::view(module, limits::fits_constant_bank) {
            // No cast leads from global to constant memory, so all that one pointer may meet must move with it.
            inkpass::change_address_space(module, CONSTANT, GLOBAL)?;
        }
        let mut lowering = vec![Step::module_pass("gpu-retarget", Retarget(self.machine.clone()))];
        if vendor == Vendor::Nvidia {
            let answers = ir::Module::view(module, |module| Answers::new(module, floats));
            lowering.extend([Step::module_pass("gpu-reflect", Reflect(answers)), Step::named("nvvm-reflect")]);
        }
        lowering.extend(["gpu-lower", "gpu-internalize", "globaldce"].map(Step::named));
        steps.run(module, &self.registry.build(lowering)?)?;
        if options.verify_output {
            inkpass::verify_result(module)?;
        }
        Ok(steps.outcome)
    }

    /// What must happen to the user's own code, and to no builtin.
    fn prepare(&mut self, module: &mut Module<'_>, steps: &mut Steps<'_, '_>) -> Result<()> {
        let constants = Step::module_pass("gpu-spec-constants", SpecConstants(self.options.spec_constants.clone()));
        let mut first = Vec::from(["gpu-kernels", "gpu-entries", "gpu-tidy"].map(Step::named));
        first.extend([constants, Step::named("gpu-math"), Step::named("gpu-printf")]);
        if self.machine.vendor() == Vendor::Amd && ir::Module::view(module, passes::calls_printf) {
            first.push(Step::named("amdgpu-printf-runtime-binding"));
        }
        steps.run(module, &self.registry.build(first)?)?;
        self.spec_constants = steps.outcome.results::<SpecConstant>().cloned().collect();
        Ok(())
    }

    /// Fails if anything is still undefined that the driver does not supply, or a kernel is too large to launch.
    pub fn check(
        &self,
        module: &mut Module<'_>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<()> {
        let check = Step::module_pass("gpu-check", Check { lacking: self.found.lacking.clone() });
        self.steps(options, observers).run(module, &self.registry.build([Step::named("globaldce"), check])?)?;
        limits::check(&self.manifest(module)?, &self.machine)
    }

    /// How to launch the module's kernels, as far as its IR says.
    pub fn manifest(&self, module: &Module<'_>) -> Result<Manifest> {
        let mut manifest = Manifest::of(module, &Targets::built_in())?;
        manifest.processor = Some(self.machine.gpu.to_string());
        manifest.sub_group_size = Some(self.machine.lanes);
        manifest.printf = manifest.printf.or(self.printf);
        manifest.spec_constants = self.spec_constants.clone();
        manifest.for_each_kernel_mut(|kernel| {
            kernel.max_group_size.get_or_insert(LARGEST_GROUP);
            kernel.static_shared_memory.get_or_insert(0);
        });
        Ok(manifest)
    }

    /// Generates the image of a module that has passed [`check`](Self::check). The module is used up.
    pub fn emit(
        &self,
        module: &mut Module<'_>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Image> {
        self.finish(self.generate(module, options, observers)?)
    }

    /// [`emit`](Self::emit), and the code as text with what each kernel needs. For PTX it also runs `ptxas`, if found.
    pub fn emit_inspected(
        &self,
        module: &mut Module<'_>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<(Image, Inspection)> {
        let code = self.generate(module, options, observers)?;
        let mut inspection = image::inspect(&code, &self.machine, &self.options)?;
        let image = self.finish(code)?;
        if self.part.is_none() && self.options.format == Format::Binary {
            inspection.manifest = image.manifest.clone();
        }
        Ok((image, inspection))
    }

    fn generate(
        &self,
        module: &mut Module<'_>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Image> {
        if options.verify_input {
            inkpass::verify(module)?;
        }
        if self.machine.vendor() == Vendor::Nvidia {
            let names = self.part.clone().map(|tag| Step::module_pass("gpu-part-names", PartNames { tag }));
            let last = self.registry.build([Step::named("gpu-order-atomics")].into_iter().chain(names))?;
            self.steps(options, observers).run(module, &last)?;
        }
        if self.part.is_none() {
            // Looked for first, so that its absence costs no wait.
            image::finisher(&self.options)?;
        }
        // Taken first, as the back end rewrites kernels.
        let manifest = self.manifest(module)?;
        image::generate(module, &self.machine, &self.options, manifest)
    }

    fn finish(&self, mut image: Image) -> Result<Image> {
        if self.part.is_some() {
            return Ok(image);
        }
        image::finish(vec![std::mem::take(&mut image.bytes)], image, &self.options)
    }
}
