//! Runs Rust passes as named passes inside LLVM's pass managers, and reports every pass that runs.

mod hooks;
mod plugin;
mod stack;

use std::any::Any;
use std::ffi::c_void;
use std::ptr::NonNull;

use inkwell::llvm_sys::prelude::LLVMContextRef;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;

use self::hooks::Bridge;
pub use self::plugin::{PassBuilder, PluginInfo};
pub use self::stack::{Frame, Stack};
pub use crate::changes::Changes;
use crate::edit::{self, Editor};
pub use crate::enums::{ExtensionPoint, Level, Logging};
use crate::ffi::{self, Sink, Str};
use crate::ir::{Function, Module};
use crate::messages::{self, Message};
use crate::target::Machine;

type Opaque = NonNull<c_void>;

unsafe extern "C" {
    fn ink_session_new(
        context: LLVMContextRef,
        machine: LLVMTargetMachineRef,
        logging: Logging,
        debugify: bool,
    ) -> Opaque;
    fn ink_session_builder(session: Opaque) -> Opaque;
    fn ink_session_passes(session: Opaque) -> Opaque;
    fn ink_session_run(session: Opaque, module: Module<'_>);
    fn ink_session_print(session: Opaque, to: Sink<'_>);
    fn ink_session_free(session: Opaque);
    fn ink_extend(builder: Opaque, point: ExtensionPoint, text: Str<'_>);
    fn ink_probe(machine: LLVMTargetMachineRef, text: Str<'_>, errors: Sink<'_>) -> bool;
    safe fn ink_list_passes(to: Sink<'_>);
}

/// What a pipeline element that LLVM does not know stands for.
pub enum Resolved {
    /// One of the host's passes.
    Pass {
        /// The host's number for it.
        id: usize,
        /// Its name in pipelines.
        name: String,
        /// Its name with its options.
        text: String,
        /// Whether bisecting and `optnone` leave it in.
        required: bool,
    },
    /// A pipeline of the same level.
    Pipeline(String),
    /// A pipeline that repeats until the IR stands still.
    Fixpoint {
        /// The most times that it runs.
        rounds: u32,
        /// Its passes.
        body: String,
    },
}

/// The Rust side of a run. A panic in any method is caught and given to [`panicked`](Self::panicked).
pub trait Host {
    /// What `element` stands for in a list at `level`, if the host knows it.
    fn resolve(&self, element: &str, level: Level) -> Option<Resolved>;
    /// `function` is set for a function pass.
    fn run_pass<'ir>(
        &self,
        id: usize,
        editor: Editor<'ir>,
        function: Option<Function<'ir>>,
        stack: Stack<'ir>,
    ) -> Changes;
    /// Whether to skip every pass from now on. In a plugin, LLVM's required passes run all the same.
    fn halted(&self) -> bool;
    /// Whether what Rust passes have changed is verified before one of LLVM's runs.
    fn verifies_edits(&self) -> bool;
    /// That verification has failed. The host must halt.
    fn found_invalid(&self, stack: Stack<'_>);
    /// LLVM has left the Rust pass `name` out on `function`.
    fn skipped(&self, name: &str, function: Function<'_>);
    /// The innermost pass or group of `stack` is about to run.
    fn before_pass(&self, stack: Stack<'_>);
    /// It has run, and says whether it changed anything.
    fn after_pass(&self, stack: Stack<'_>, changed: bool);
    /// A fixpoint used all its rounds.
    fn unsettled(&self, rounds: u32, stack: Stack<'_>);
    /// LLVM has a diagnostic.
    fn message(&self, message: Message, stack: Stack<'_>);
    /// Another of these methods has panicked.
    fn panicked(&self, payload: Box<dyn Any + Send>, stack: Stack<'_>);
}

/// For [`Host::run_pass`], once the pass has succeeded: makes the edits that had to wait for its end.
pub fn finish_edits(editor: &mut Editor<'_>) -> edit::Result<()> {
    editor.finish()
}

/// What the pass that had `editor` has changed.
pub fn changes_of(editor: &Editor<'_>) -> Changes {
    editor.changes()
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
    /// Whether every remark is reported, not only those that LLVM's options pick.
    pub all_remarks: bool,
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
    messages::redirect(context, plan.all_remarks, &|message| bridge.message(message), || {
        // SAFETY: the context, the machine and the bridge all outlive the session.
        unsafe {
            let session =
                Session(ink_session_new(context, Machine::raw(plan.machine), plan.logging, plan.debugify_each));
            let builder = ink_session_builder(session.0);
            bridge.install(builder, Some(ink_session_passes(session.0)));
            for (point, text) in plan.extensions {
                ink_extend(builder, *point, Str::new(text));
            }
            if !plan.pipeline.is_empty() {
                hooks::add_pipeline(builder, Level::Module, ink_session_passes(session.0), plan.pipeline)?;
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
    ffi::with_text(|to| ink_list_passes(to)).1
}
