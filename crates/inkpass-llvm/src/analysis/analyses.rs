//! What an analysis is, and how a pass asks for its result.

use std::any::{TypeId, type_name};

use super::cache::Cache;
use super::freshness::Freshness;
use crate::changes::Changes;
use crate::ir::{Function, Module};

pub(super) mod sealed {
    /// Keeps other crates from narrowing what their results depend on, which could leave stale handles.
    pub struct Token;
}

/// Something computed from one function and cached until the IR changes.
///
/// ```
/// # use inkpass_llvm::{analysis::{Analyses, FunctionAnalysis}, ir::Function};
/// struct CallCount;
///
/// impl FunctionAnalysis for CallCount {
///     type Result<'ir> = usize;
///     fn compute<'ir>(function: Function<'ir>, _: &Analyses<'ir>) -> usize {
///         function.calls().len()
///     }
/// }
/// ```
pub trait FunctionAnalysis {
    /// What it computes, which may hold handles.
    type Result<'ir>;

    /// Computes the result for `function`, drawing on other analyses if need be.
    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Self::Result<'ir>;

    #[doc(hidden)]
    fn depends_on(_: sealed::Token) -> Changes {
        Changes::all()
    }
}

/// Something computed from the whole module and cached until the IR changes.
pub trait ModuleAnalysis {
    /// What it computes, which may hold handles.
    type Result<'ir>;

    /// Computes the result for `module`, drawing on other analyses if need be.
    fn compute<'ir>(module: Module<'ir>, analyses: &Analyses<'ir>) -> Self::Result<'ir>;

    #[doc(hidden)]
    fn depends_on(_: sealed::Token) -> Changes {
        Changes::all()
    }
}

/// Gives analysis results, computing each at most once between changes.
///
/// An analysis that asks for its own result, as one that follows calls does in a recursive function,
/// fails the pass. Go through [`CallGraph::components`] in a module analysis instead.
///
/// [`CallGraph::components`]: super::CallGraph::components
pub struct Analyses<'ir> {
    module: Module<'ir>,
    pub(super) cache: &'ir Cache,
    pub(crate) llvm: &'ir Freshness,
}

impl<'ir> Analyses<'ir> {
    pub(crate) fn new(module: Module<'ir>, cache: &'ir Cache, llvm: &'ir Freshness) -> Self {
        Self { module, cache, llvm }
    }

    /// The module, for its data layout and its other members.
    pub fn ir(&self) -> Module<'ir> {
        self.module
    }

    /// The result of `A` for `function`.
    pub fn function<A: FunctionAnalysis + 'static>(&self, function: Function<'ir>) -> &A::Result<'ir> {
        let key = (TypeId::of::<A>(), function.raw() as usize);
        // The address of an erased function will be used again.
        let depends_on = if function.is_erased() { Changes::all() } else { A::depends_on(sealed::Token) };
        // SAFETY: the key fixes the result's type but for `'ir`, and the cache is emptied only through `&mut self`
        // or between passes.
        unsafe { self.cache.get_or_compute(key, type_name::<A>(), depends_on, || A::compute(function, self)) }
    }

    /// The result of `A` for the module.
    pub fn module<A: ModuleAnalysis + 'static>(&self) -> &A::Result<'ir> {
        let key = (TypeId::of::<A>(), self.module.raw() as usize);
        // SAFETY: as in `function`.
        unsafe {
            self.cache
                .get_or_compute(key, type_name::<A>(), A::depends_on(sealed::Token), || A::compute(self.module, self))
        }
    }

    pub(crate) fn invalidate(&mut self, changes: Changes) {
        // SAFETY: every result that was handed out borrowed `self`.
        unsafe { self.cache.invalidate(changes) };
        // Second, as a result may ask LLVM something as it is dropped, and the edit is yet to be made.
        self.llvm.note(changes);
    }
}
