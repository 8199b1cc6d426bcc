//! Watching a pipeline run.

use inkpass_llvm::bridge::{Frame, Stack};

use crate::ir::{Function, Module};
use crate::{Diagnostic, Level, Validation};

/// Sees every pass that runs, Rust's and LLVM's, inside `default<O2>` too. Skipped passes are not shown.
#[allow(unused_variables)]
pub trait Observer {
    /// A pass or a group is about to run.
    fn before_pass(&mut self, pass: &PassEvent<'_>) {}

    /// It has run. `changed` is exact for a Rust pass; for LLVM's it is what the pass says.
    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {}

    /// An error, warning or remark was reported.
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {}

    /// What the running pass changed has been [validated](crate::RunOptions::validate). The counts are its own.
    fn validated(&mut self, validation: &Validation) {}
}

/// One run of one pass on one piece of IR.
#[derive(Clone, Copy, Debug)]
pub struct PassEvent<'ir> {
    pub(crate) frame: Frame<'ir>,
    pub(crate) stack: Stack<'ir>,
    pub(crate) module: Module<'ir>,
}

impl<'ir> PassEvent<'ir> {
    /// The pass's name in pipelines, without options.
    pub fn name(&self) -> &'ir str {
        self.frame.name
    }

    /// The name, with its options if it is a Rust pass. LLVM's do not tell theirs.
    pub fn text(&self) -> &'ir str {
        self.frame.text
    }

    /// The names of the running groups and of this pass, outermost first.
    pub fn nesting(&self) -> impl ExactSizeIterator<Item = &'ir str> + use<'ir> {
        self.stack.frames.iter().map(|frame| frame.name)
    }

    /// Whether it only runs other passes, as `function(…)` does.
    pub fn is_group(&self) -> bool {
        self.frame.is_group
    }

    /// Whether it is written in Rust.
    pub fn is_rust(&self) -> bool {
        self.frame.id.is_some()
    }

    /// What it runs on.
    pub fn level(&self) -> Level {
        self.frame.level
    }

    /// The module.
    pub fn module(&self) -> Module<'ir> {
        self.module
    }

    /// The function of a function or loop pass, or the members of a call-graph component.
    /// Empty for a module pass, and after a pass that dissolved its component.
    pub fn functions(&self) -> &'ir [Function<'ir>] {
        self.stack.functions
    }
}
