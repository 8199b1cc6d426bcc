//! Running a pipeline in pass managers of our own, and asking LLVM's parser about one.

use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;

use super::hooks::{Bridge, Opaque, add_pipeline, ink_extend};
use super::host::Host;
use crate::enums::{ExtensionPoint, Level, Logging};
use crate::ffi::{self, Sink, Str};
use crate::ir::Module;
use crate::messages;
use crate::target::Machine;
use crate::tuning::{RawTuning, Tuning};
use crate::versions;

unsafe extern "C" {
    fn ink_session_new(
        module: LLVMModuleRef,
        machine: LLVMTargetMachineRef,
        logging: Logging,
        debugify: bool,
        tuning: &RawTuning<'_>,
    ) -> Opaque;
    fn ink_session_builder(session: Opaque) -> Opaque;
    fn ink_session_passes(session: Opaque) -> Opaque;
    fn ink_session_run(session: Opaque, module: Module<'_>);
    fn ink_session_print(session: Opaque, to: Sink<'_>);
    fn ink_session_free(session: Opaque);
    fn ink_probe(machine: LLVMTargetMachineRef, text: Str<'_>, errors: Sink<'_>) -> bool;
    safe fn ink_list_passes(to: Sink<'_>);
}

/// What to run, in LLVM's syntax, and how.
pub struct Plan<'a> {
    /// The passes.
    pub pipeline: &'a str,
    /// The passes to add to each `default<On>`.
    pub extensions: &'a [(ExtensionPoint, String)],
    /// The back end whose costs and passes LLVM's passes know.
    pub machine: Option<&'a Machine>,
    /// Whether LLVM lists each pass on standard error.
    pub logging: Logging,
    /// Whether LLVM checks each pass on made-up debug information.
    pub debugify_each: bool,
    /// Whether every passed and missed remark is reported, not only those that LLVM's options pick.
    pub all_remarks: bool,
    /// The same for the remarks of analysis.
    pub all_analyses: bool,
    /// What LLVM's passes may assume and do. It has no [mistake](Tuning::mistake).
    pub tuning: &'a Tuning,
}

struct Session(Opaque);

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the session is ours.
        unsafe { ink_session_free(self.0) }
    }
}

fn with_session<T>(
    module: &inkwell::module::Module<'_>,
    plan: &Plan<'_>,
    host: &impl Host,
    finish: impl FnOnce(&Session) -> T,
) -> Result<T, String> {
    let context = module.get_context().raw();
    // Declared first, as the session holds pointers into it.
    let bridge = Bridge::new(host);
    if plan.machine.is_none() {
        for text in plan.extensions.iter().map(|(_, text)| text.as_str()).chain([plan.pipeline]) {
            versions::check_needs_no_machine(text)?;
        }
        bridge.llvm.machine.prepare(host.processor());
    }
    messages::redirect(context, (plan.all_remarks, plan.all_analyses), &|message| bridge.message(message), || {
        // SAFETY: the context, the machine and the bridge all outlive the session.
        unsafe {
            let (module, machine) = (module.as_mut_ptr(), Machine::raw(plan.machine));
            let session = Session(
                plan.tuning.with_raw(|raw| ink_session_new(module, machine, plan.logging, plan.debugify_each, raw)),
            );
            let builder = ink_session_builder(session.0);
            bridge.install(builder, Some(ink_session_passes(session.0)));
            for (point, text) in plan.extensions {
                ink_extend(builder, *point, Str::new(text));
            }
            if !plan.pipeline.is_empty() {
                add_pipeline(builder, Level::Module, ink_session_passes(session.0), plan.pipeline)?;
            }
            Ok(finish(&session))
        }
    })
}

/// Runs the plan on a valid module. The error is that of LLVM's pipeline parser.
pub fn run(module: &inkwell::module::Module<'_>, plan: &Plan<'_>, host: &impl Host) -> Result<(), String> {
    Module::view(module, |view| {
        // SAFETY: the session was made for this module's context.
        with_session(module, plan, host, |session| unsafe { ink_session_run(session.0, view) })
    })
}

/// The plan with `default<On>` and its kin written out pass by pass.
pub fn expand(module: &inkwell::module::Module<'_>, plan: &Plan<'_>, host: &impl Host) -> Result<String, String> {
    // SAFETY: the session is live.
    with_session(module, plan, host, |session| ffi::with_text(|to| unsafe { ink_session_print(session.0, to) }).1)
}

/// Whether LLVM's parser takes `pipeline`. A machine adds its target's passes.
pub fn probe(machine: Option<&Machine>, pipeline: &str) -> Result<(), String> {
    // SAFETY: the machine is live or null.
    ffi::checked(|errors| unsafe { ink_probe(Machine::raw(machine), Str::new(pipeline), errors) })
}

/// LLVM's passes and analyses, as `opt -print-passes` lists them.
pub fn list_passes() -> String {
    ffi::with_text(|to| ink_list_passes(to)).1 + versions::UNLISTED_PASSES
}
