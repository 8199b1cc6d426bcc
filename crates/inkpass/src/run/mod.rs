//! Running a pipeline: verify, run the passes, verify.

mod host;
mod panic;
pub mod plugin;

use std::any::Any;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use inkpass_llvm::bridge::{self, Plan, Stack};
use inkpass_llvm::target::{self, Machine};

use self::host::Host;
pub use self::panic::catch_panic;
use crate::call_stack::with_call_stack_level;
use crate::codegen::missing_back_end;
use crate::inkwell::module::Module;
use crate::verify::{Stage, verify_stage};
use crate::{CallStackLevel, Diagnostic, Error, ErrorKind, Logging, Observer, Pipeline, Result, Severity, ir};

/// How to run a pipeline. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// Verify the module first. On by default: passes may crash on invalid IR.
    pub verify_input: bool,
    /// Verify the module at the end, if it may have changed. On by default.
    pub verify_output: bool,
    /// Verify after each pass, so that an error names the one that broke the module.
    pub verify_each: bool,
    /// How much errors say about where they came from.
    pub call_stack_level: CallStackLevel,
    /// Collect the remarks of every pass on what it did and missed.
    pub remarks: bool,
    /// Have LLVM list each pass on standard error.
    pub logging: Logging,
    /// Have LLVM give the module made-up debug information before each pass, and say what the pass lost.
    pub debugify_each: bool,
    /// The processor to optimize for, where a function does not name its own.
    pub cpu: String,
    /// Its features, as in `+ptx80`.
    pub features: String,
    /// The number of threads of [`Pipeline::run_batch`]. By default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            verify_input: true,
            verify_output: true,
            verify_each: false,
            call_stack_level: CallStackLevel::default(),
            remarks: false,
            logging: Logging::Off,
            debugify_each: false,
            cpu: String::new(),
            features: String::new(),
            threads: None,
        }
    }
}

/// What a successful run reported.
#[derive(Debug, Default)]
pub struct Outcome {
    changed: bool,
    diagnostics: Vec<Diagnostic>,
    counters: BTreeMap<String, BTreeMap<&'static str, u64>>,
    results: Vec<Box<dyn Any + Send>>,
}

impl Outcome {
    /// Whether any pass changed the module.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// The warnings and remarks, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Each counter that a pass kept: the pass, what it counted, and the total.
    pub fn counters(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.counters
            .iter()
            .flat_map(|(pass, totals)| totals.iter().map(move |(what, total)| (pass.as_str(), *what, *total)))
    }

    /// The values of type `T` that passes gave to [`PassCx::emit`](crate::PassCx::emit), in order.
    pub fn results<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.results.iter().filter_map(|result| result.downcast_ref())
    }

    fn count(&mut self, pass: &str, what: &'static str, amount: u64) {
        *self.counters.entry(pass.to_owned()).or_default().entry(what).or_default() += amount;
    }
}

impl Pipeline {
    /// Verifies `module`, runs the passes, and verifies the result.
    ///
    /// As with inkwell's `run_passes`, inkwell values from this module must not be used afterwards: the passes
    /// may have erased them. After an error the module may be half transformed.
    ///
    /// A fatal error or crash inside one of LLVM's passes ends the process, as it ends opt.
    pub fn run(&self, module: &mut Module<'_>) -> Result<Outcome> {
        self.run_with(module, &RunOptions::default(), &mut [])
    }

    /// [`run`](Self::run), with options and observers.
    pub fn run_with(
        &self,
        module: &mut Module<'_>,
        options: &RunOptions,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Outcome> {
        let host = Host::new(self.table.clone(), options, observers);
        with_call_stack_level(options.call_stack_level, || {
            if let Err(error) = catch_panic(|| self.drive(module, options, &host)) {
                // An observer may panic again here; the error is stored before it is called.
                let _ = catch_panic(|| {
                    report_outside_passes(module, &host, error.diagnostic().clone());
                    Ok(())
                });
            }
        });
        let mut outcome = host.outcome.into_inner();
        outcome.diagnostics =
            Error::check(outcome.diagnostics.iter().map(|it| it.trimmed(options.call_stack_level)).collect())?;
        Ok(outcome)
    }

    fn drive(&self, module: &Module<'_>, options: &RunOptions, host: &Host<'_, '_>) -> Result<()> {
        if options.verify_input {
            crate::verify(module)?;
        }
        let machine = self.machine(module, options, host);
        bridge::run(module, &self.plan(options, machine.as_ref()), host)
            .map_err(|cause| wrong_target(module, &cause))?;
        let outcome = host.outcome.borrow();
        let has_failed = outcome.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        // LLVM's passes are not taken at their word that they changed nothing.
        if options.verify_output && !has_failed && (outcome.changed || self.table.has_llvm_passes) {
            ir::Module::view(module, |module| verify_stage(module, None, Stage::Output))
                .map_err(|error| error.help("set `RunOptions::verify_each` to learn which pass did it"))?;
        }
        Ok(())
    }

    /// Only LLVM's passes need a target machine, and making one takes longer than a small module does.
    fn machine(&self, module: &Module<'_>, options: &RunOptions, host: &Host<'_, '_>) -> Option<Machine> {
        let triple = ir::Module::view(module, |module| module.triple());
        let architecture = target::architecture(&triple).filter(|_| self.table.has_llvm_passes)?;
        // The level is for code generation; opt leaves it at 0.
        let machine = Machine::new(&triple, &options.cpu, &options.features, 0);
        if machine.is_none() && !matches!(architecture.as_str(), "spir" | "spir64") {
            report_outside_passes(module, host, missing_back_end(&triple, "LLVM's passes know nothing of its costs"));
        }
        machine
    }

    fn plan<'a>(&'a self, options: &RunOptions, machine: Option<&'a Machine>) -> Plan<'a> {
        let RunOptions { logging, debugify_each, remarks, .. } = *options;
        Plan {
            pipeline: &self.lowered,
            extensions: &self.extensions,
            machine,
            logging,
            debugify_each,
            all_remarks: remarks,
        }
    }

    /// The pipeline as it would run on `module`, with `default<On>` and named pipelines written out.
    pub fn expand(&self, module: &Module<'_>, options: &RunOptions) -> Result<String> {
        let host = Host::new(self.table.clone(), options, &mut []);
        let machine = self.machine(module, options, &host);
        bridge::expand(module, &self.plan(options, machine.as_ref()), &host)
            .map_err(|cause| wrong_target(module, &cause))
    }

    /// Whether any of the passes is LLVM's.
    pub fn has_llvm_passes(&self) -> bool {
        self.table.has_llvm_passes
    }
}

fn report_outside_passes(module: &Module<'_>, host: &Host<'_, '_>, diagnostic: Diagnostic) {
    ir::Module::view(module, |module| {
        host.report(diagnostic, Stack { frames: &[], module: Some(module), functions: &[] })
    });
}

/// The pipeline was checked against every back end, so what LLVM now refuses belongs to another.
fn wrong_target(module: &Module<'_>, cause: &str) -> Error {
    let triple = ir::Module::view(module, |module| module.triple());
    Error::of_kind(ErrorKind::Target, format!("the pipeline does not fit the module's target `{triple}`: {cause}"))
        .help("a back end's own passes run only on its modules")
}
