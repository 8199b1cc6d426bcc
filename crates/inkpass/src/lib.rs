//! A pass manager for LLVM IR: passes written in Rust run in one pipeline with LLVM's, on an
//! [`inkwell::module::Module`] of your own.
//!
//! ```
//! use inkpass::{FunctionCx, Registry, Source};
//!
//! # fn main() -> inkpass::Result<()> {
//! let mut registry = Registry::new();
//! registry.function_pass("no-trace", "Remove calls of trace", |_| {
//!     Ok(|f: &mut FunctionCx| {
//!         for call in f.calls_to("trace") {
//!             f.edit().erase(call)?;
//!         }
//!         Ok(())
//!     })
//! })?;
//!
//! let context = inkpass::inkwell::context::Context::create();
//! let text = "declare void @trace()\ndefine void @f() {\n call void @trace()\n ret void\n}";
//! let mut module = Source::bytes("example.ll", text).load(&context)?;
//! registry.pipeline("function(no-trace),default<O2>")?.run(&mut module)?;
//! assert!(module.get_function("trace").is_none());
//! # Ok(()) }
//! ```
//!
//! - A pass is a [`FunctionPass`], a [`ModulePass`] or a [`LoopPass`]. It reads through the handles of [`ir`],
//!   asks for what is in [`analysis`], and changes things through [`edit`].
//! - A [`Registry`] names passes and turns text, or [`Step`]s, into a [`Pipeline`].
//! - An [`Observer`] sees every pass that runs, and [`testing`] checks yours.
//! - [`RunOptions::validate`] catches a pass that changes what the code does, and [`validate`] compares two modules.
//! - A [`Source`] gives a module, and [`codegen`] turns one into text, bitcode, assembly or an object.

mod batch;
mod call_stack;
pub mod codegen;
mod context;
mod diagnostic;
mod error;
mod link;
mod observer;
mod options;
mod panic;
mod pass;
mod pipeline;
pub mod process;
pub mod record;
mod registry;
mod run;
mod source;
pub mod testing;
mod validation;
mod verify;

pub use call_stack::with_call_stack_level;
pub use context::{FunctionCx, LoopCx, ModuleCx, PassCx};
pub use diagnostic::{CallStackLevel, Diagnostic, ErrorKind, Severity, Snippet, SourceLine, nearest};
pub use error::{Error, Result};
pub use inkpass_exec::device;
pub use inkpass_llvm::bridge::{ExtensionPoint, Level, Logging};
pub use inkpass_llvm::messages::RemarkKind;
pub use inkpass_llvm::{
    ColdFunctions, Profile, ProfileAction, Tuning, analysis, edit, inkwell, ir, llvm_version, pattern, pruning,
    versions,
};
pub use link::{Library, Linker, change_address_space, link};
pub use observer::{Observer, PassEvent};
pub use options::Options;
pub use panic::catch_panic;
pub use pass::{ChangesBehaviour, FunctionPass, LoopPass, ModulePass, Required};
pub use pipeline::{MAX_NESTING, OptLevel, Pipeline, Step};
pub use registry::Registry;
pub use run::{Outcome, RunOptions, plugin};
pub use source::{LoadOptions, MAX_INPUT_BYTES, Source};
pub use validation::{Unchecked, Validate, Validation, validate, validate_with};
pub use verify::{verify, verify_result};
