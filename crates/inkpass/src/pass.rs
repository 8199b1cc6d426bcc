//! The two kinds of pass.

use std::sync::Arc;

use crate::{FunctionCx, ModuleCx, Result};

/// A pass that runs on each defined function in turn. A closure `|f: &mut FunctionCx| …` is one.
///
/// It may edit its own function, declare others and add variables. Anything more needs a [`ModulePass`].
pub trait FunctionPass: Send + Sync + 'static {
    /// Runs on one function. An error ends the pipeline.
    fn run(&self, f: &mut FunctionCx<'_>) -> Result<()>;

    /// Whether the pass must run even on `optnone` functions and past a bisect limit, as a lowering must.
    fn is_required(&self) -> bool {
        false
    }
}

/// A pass that runs once on the whole module. A closure `|m: &mut ModuleCx| …` is one.
pub trait ModulePass: Send + Sync + 'static {
    /// Runs on the module. An error ends the pipeline.
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()>;

    /// Whether the pass must run even past a bisect limit, as a lowering must.
    fn is_required(&self) -> bool {
        false
    }
}

impl<F: Fn(&mut FunctionCx<'_>) -> Result<()> + Send + Sync + 'static> FunctionPass for F {
    fn run(&self, f: &mut FunctionCx<'_>) -> Result<()> {
        self(f)
    }
}

impl<F: Fn(&mut ModuleCx<'_>) -> Result<()> + Send + Sync + 'static> ModulePass for F {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        self(m)
    }
}

#[derive(Clone)]
pub(crate) enum AnyPass {
    Function(Arc<dyn FunctionPass>),
    Module(Arc<dyn ModulePass>),
}

impl AnyPass {
    pub(crate) fn is_required(&self) -> bool {
        match self {
            Self::Function(pass) => pass.is_required(),
            Self::Module(pass) => pass.is_required(),
        }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Function(a), Self::Function(b)) => Arc::ptr_eq(a, b),
            (Self::Module(a), Self::Module(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}
