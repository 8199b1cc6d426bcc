//! The three kinds of pass.

use std::sync::Arc;

use crate::{FunctionCx, Level, LoopCx, ModuleCx, Result};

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

    /// Whether the pass means to change what the code does, as instrumentation does. It is then not validated.
    fn changes_behaviour(&self) -> bool {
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

    /// Whether the pass means to change what the code does, as instrumentation does. It is then not validated.
    fn changes_behaviour(&self) -> bool {
        false
    }
}

/// A pass that runs on each loop in turn, inner loops first. A closure `|l: &mut LoopCx| …` is one.
///
/// It may do all that a [`FunctionPass`] may. It finds its loop in LCSSA and simplified form, and need not leave it so.
pub trait LoopPass: Send + Sync + 'static {
    /// Runs on one loop. An error ends the pipeline.
    fn run(&self, l: &mut LoopCx<'_>) -> Result<()>;

    /// Whether the pass must run even on `optnone` functions and past a bisect limit, as a lowering must.
    fn is_required(&self) -> bool {
        false
    }

    /// Whether the pass means to change what the code does, as instrumentation does. It is then not validated.
    fn changes_behaviour(&self) -> bool {
        false
    }
}

/// Makes a pass of any kind, such as a closure, one that runs on `optnone` functions and past a bisect limit.
///
/// ```
/// # use inkpass::{FunctionCx, Required, Step};
/// let step = Step::function_pass("lower", Required(|f: &mut FunctionCx| Ok(f.count("functions", 1))));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Required<P>(pub P);

/// Says of a pass of any kind, such as a closure, that it means to change what the code does.
///
/// [Validation](crate::RunOptions::validate) then counts the functions that it changes as not checked.
///
/// ```
/// # use inkpass::{ChangesBehaviour, FunctionCx, Step};
/// let step = Step::function_pass("trace", ChangesBehaviour(|f: &mut FunctionCx| Ok(f.count("functions", 1))));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ChangesBehaviour<P>(pub P);

macro_rules! can_be_wrapped {
    ($($kind:ident on $context:ident),*) => {$(
        impl<P: $kind> $kind for Required<P> {
            fn run(&self, cx: &mut $context<'_>) -> Result<()> {
                self.0.run(cx)
            }

            fn is_required(&self) -> bool {
                true
            }

            fn changes_behaviour(&self) -> bool {
                self.0.changes_behaviour()
            }
        }

        impl<P: $kind> $kind for ChangesBehaviour<P> {
            fn run(&self, cx: &mut $context<'_>) -> Result<()> {
                self.0.run(cx)
            }

            fn is_required(&self) -> bool {
                self.0.is_required()
            }

            fn changes_behaviour(&self) -> bool {
                true
            }
        }
    )*};
}

can_be_wrapped!(FunctionPass on FunctionCx, ModulePass on ModuleCx, LoopPass on LoopCx);

impl<F: Fn(&mut LoopCx<'_>) -> Result<()> + Send + Sync + 'static> LoopPass for F {
    fn run(&self, l: &mut LoopCx<'_>) -> Result<()> {
        self(l)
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
    Loop(Arc<dyn LoopPass>),
}

impl AnyPass {
    pub(crate) fn level(&self) -> Level {
        match self {
            Self::Function(_) => Level::Function,
            Self::Module(_) => Level::Module,
            Self::Loop(_) => Level::Loop,
        }
    }

    pub(crate) fn is_required(&self) -> bool {
        match self {
            Self::Function(pass) => pass.is_required(),
            Self::Module(pass) => pass.is_required(),
            Self::Loop(pass) => pass.is_required(),
        }
    }

    pub(crate) fn changes_behaviour(&self) -> bool {
        match self {
            Self::Function(pass) => pass.changes_behaviour(),
            Self::Module(pass) => pass.changes_behaviour(),
            Self::Loop(pass) => pass.changes_behaviour(),
        }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Function(a), Self::Function(b)) => Arc::ptr_eq(a, b),
            (Self::Module(a), Self::Module(b)) => Arc::ptr_eq(a, b),
            (Self::Loop(a), Self::Loop(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}
