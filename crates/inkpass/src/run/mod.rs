//! Running a pipeline: verify, run the passes, verify.

mod host;
mod options;
mod outcome;
pub mod plugin;

use inkpass_llvm::bridge::{self, Plan, Stack};
use inkpass_llvm::target::{self, Machine};

use self::host::Host;
pub use self::options::RunOptions;
pub use self::outcome::Outcome;
use crate::call_stack::with_call_stack_level;
use crate::codegen::missing_back_end;
use crate::inkwell::module::Module;
use crate::panic::catch_panic;
use crate::{Diagnostic, Error, ErrorKind, Observer, Pipeline, Result, Severity, Validate, ir};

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
        let host = Host::new(self.table.clone(), self.registry(), options, observers);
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
        match Error::check(outcome.diagnostics.iter().map(|it| it.trimmed(options.call_stack_level)).collect()) {
            Ok(diagnostics) => outcome.diagnostics = diagnostics,
            Err(error) => return Err(error.with_validation(outcome.validation)),
        }
        Ok(outcome)
    }

    fn drive(&self, module: &Module<'_>, options: &RunOptions, host: &Host<'_, '_>) -> Result<()> {
        check_tuning(options)?;
        if options.verify_input || options.validate != Validate::Off {
            crate::verify(module)?;
        }
        let machine = self.machine(module, options, host);
        bridge::run(module, &self.plan(options, machine.as_ref()), host)
            .map_err(|cause| wrong_target(module, &cause))?;
        let outcome = host.outcome.borrow();
        let has_failed = outcome.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        // LLVM's passes are not taken at their word that they changed nothing.
        if options.verify_output && !has_failed && (outcome.changed || self.table.has_llvm_passes) {
            ir::Module::view(module, host::verify_result)?;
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

    fn plan<'a>(&'a self, options: &'a RunOptions, machine: Option<&'a Machine>) -> Plan<'a> {
        let RunOptions { logging, debugify_each, remarks, analysis_remarks, .. } = *options;
        Plan {
            pipeline: &self.lowered,
            extensions: &self.extensions,
            machine,
            logging,
            debugify_each,
            all_remarks: remarks,
            all_analyses: analysis_remarks,
            tuning: &options.tuning,
        }
    }

    /// The pipeline as it would run on `module`, with `default<On>` and named pipelines written out.
    pub fn expand(&self, module: &Module<'_>, options: &RunOptions) -> Result<String> {
        check_tuning(options)?;
        let host = Host::new(self.table.clone(), self.registry(), options, &mut []);
        let machine = self.machine(module, options, &host);
        bridge::expand(module, &self.plan(options, machine.as_ref()), &host)
            .map_err(|cause| wrong_target(module, &cause))
    }

    /// Whether any of the passes is LLVM's.
    pub fn has_llvm_passes(&self) -> bool {
        self.table.has_llvm_passes
    }
}

fn check_tuning(options: &RunOptions) -> Result<()> {
    match options.tuning.mistake() {
        Some(mistake) => Err(Error::of_kind(ErrorKind::Usage, mistake)),
        None => Ok(()),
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
