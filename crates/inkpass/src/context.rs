//! What a running pass is given.

use std::any::Any;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use inkpass_llvm::messages;

use crate::analysis::{FunctionAnalysis, Loop, ModuleAnalysis};
use crate::edit::Editor;
use crate::ir::{Block, Call, Function, Instruction, Module, Snapshot};
use crate::{Diagnostic, Error, RemarkKind, Result};

/// Something that a pass tells the run.
pub(crate) enum Report {
    Diagnostic(Box<Diagnostic>),
    DiagnosticOnce(Box<Diagnostic>),
    Count(&'static str, u64),
    Result(Box<dyn Any + Send>),
}

/// What all passes have in common.
///
/// `'ir` is this one run of the pass. No handle can outlive it:
///
/// ```compile_fail,E0521
/// # use inkpass::{FunctionCx, ir::Function};
/// thread_local!(static KEPT: std::cell::Cell<Option<Function<'static>>> = None.into());
/// fn keep(f: &mut FunctionCx) {
///     KEPT.set(Some(f.function()));
/// }
/// ```
///
/// Nor can it go to another run's editor:
///
/// ```compile_fail,E0621
/// # use inkpass::{ModuleCx, ir::Instruction};
/// fn mix<'ir>(m: &mut ModuleCx<'ir>, foreign: Instruction<'_>) {
///     m.edit().erase(foreign);
/// }
/// ```
pub struct PassCx<'ir> {
    pub(crate) editor: Editor<'ir>,
    pub(crate) name: &'ir str,
    pub(crate) reports: RefCell<Vec<Report>>,
}

/// The context of a [`FunctionPass`](crate::FunctionPass). It is also a [`PassCx`].
pub struct FunctionCx<'ir> {
    pub(crate) common: PassCx<'ir>,
    pub(crate) function: Function<'ir>,
}

/// The context of a [`ModulePass`](crate::ModulePass). It is also a [`PassCx`].
pub struct ModuleCx<'ir> {
    pub(crate) common: PassCx<'ir>,
}

/// The context of a [`LoopPass`](crate::LoopPass). It is also a [`FunctionCx`].
pub struct LoopCx<'ir> {
    pub(crate) outer: FunctionCx<'ir>,
    pub(crate) header: Block<'ir>,
    pub(crate) visits: &'ir RefCell<Vec<Block<'ir>>>,
}

impl<'ir> PassCx<'ir> {
    /// The module.
    pub fn module(&self) -> Module<'ir> {
        self.editor.module()
    }

    /// The editor. Analysis results that were borrowed before this call cannot be used after it:
    ///
    /// ```compile_fail,E0502
    /// # use inkpass::{FunctionCx, Result, analysis::Loops};
    /// fn stale(f: &mut FunctionCx) -> Result<()> {
    ///     let loops = f.analysis::<Loops>();
    ///     for call in f.calls_to("trace") {
    ///         if loops.depth(call.block()) > 0 {
    ///             f.edit().split_block(call, "rest")?;
    ///         }
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// Nor can a part of one:
    ///
    /// ```compile_fail,E0502
    /// # use inkpass::{FunctionCx, Result, analysis::Loops};
    /// fn stale(f: &mut FunctionCx) -> Result<()> {
    ///     for each in f.analysis::<Loops>().all() {
    ///         f.edit().at_start(each.header())?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn edit(&mut self) -> &mut Editor<'ir> {
        &mut self.editor
    }

    /// The editor, for what only reads. Analysis results stay usable.
    pub fn editor(&self) -> &Editor<'ir> {
        &self.editor
    }

    /// The result of a module analysis, such as [`CallGraph`](crate::analysis::CallGraph).
    pub fn module_analysis<A: ModuleAnalysis + 'static>(&self) -> &A::Result<'ir> {
        self.editor.analyses().module::<A>()
    }

    /// The result of a function analysis for any function of the module.
    pub fn analysis_of<A: FunctionAnalysis + 'static>(&self, function: Function<'ir>) -> &A::Result<'ir> {
        self.editor.analyses().function::<A>(function)
    }

    /// Reports a diagnostic, such as a [`Diagnostic::warning`]. An error fails the run once the pass ends.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.reports.borrow_mut().push(Report::Diagnostic(Box::new(diagnostic)));
    }

    /// [`report`](Self::report), unless this pass has reported the same message this way earlier in the run.
    ///
    /// It lets a function pass say something about the whole module once.
    pub fn report_once(&self, diagnostic: Diagnostic) {
        self.reports.borrow_mut().push(Report::DiagnosticOnce(Box::new(diagnostic)));
    }

    /// Emits an optimization remark. `text` is called only if remarks were asked for.
    pub fn remark(&self, kind: RemarkKind, at: impl Into<Instruction<'ir>>, text: impl FnOnce() -> String) {
        messages::remark(kind, self.name, at.into(), text);
    }

    /// Adds to this pass's counter called `what`, which `-stats` prints.
    pub fn count(&self, what: &'static str, amount: usize) {
        self.reports.borrow_mut().push(Report::Count(what, amount as u64));
    }

    /// Hands a value to whoever ran the pipeline: see [`Outcome::results`](crate::Outcome::results).
    pub fn emit(&self, result: impl Any + Send) {
        self.reports.borrow_mut().push(Report::Result(Box::new(result)));
    }
}

impl<'ir> FunctionCx<'ir> {
    /// The function that the pass runs on.
    pub fn function(&self) -> Function<'ir> {
        self.function
    }

    /// The result of an analysis of this function, such as [`Loops`](crate::analysis::Loops).
    pub fn analysis<A: FunctionAnalysis + 'static>(&self) -> &A::Result<'ir> {
        self.analysis_of::<A>(self.function)
    }

    /// This function's calls of the function called `name`, in order.
    pub fn calls_to(&self, name: &str) -> Snapshot<Call<'ir>> {
        let Some(callee) = self.module().function(name) else { return Snapshot::default() };
        Vec::from_iter(self.function.calls().filter(|call| call.callee() == Some(callee))).into_iter()
    }
}

impl<'ir> LoopCx<'ir> {
    /// The header of the loop that the pass runs on. It names the loop across edits.
    pub fn header(&self) -> Block<'ir> {
        self.header
    }

    /// The loop as it is now. It is an error to ask once edits have left its header without a loop.
    pub fn current(&self) -> Result<Loop<'_, 'ir>> {
        let gone = || Error::new(format!("`{:?}` is no longer the header of a loop", self.header));
        self.editor.analyses().loop_with_header(self.header).ok_or_else(gone)
    }

    /// Has the passes of this `loop(…)` run next on the loop that has `header` when this pass ends, if one does.
    ///
    /// It may be a loop that the pass has made, which would otherwise be left out, or its own, to run on it again.
    pub fn visit(&self, header: Block<'ir>) {
        self.visits.borrow_mut().push(header);
    }
}

macro_rules! is_also {
    ($($name:ident.$field:ident: $base:ident),*) => {$(
        impl<'ir> Deref for $name<'ir> {
            type Target = $base<'ir>;
            fn deref(&self) -> &$base<'ir> {
                &self.$field
            }
        }

        impl<'ir> DerefMut for $name<'ir> {
            fn deref_mut(&mut self) -> &mut $base<'ir> {
                &mut self.$field
            }
        }
    )*};
}

is_also!(FunctionCx.common: PassCx, ModuleCx.common: PassCx, LoopCx.outer: FunctionCx);
