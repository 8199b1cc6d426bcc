//! Changing IR.
//!
//! The [`Editor`] checks each edit that LLVM would crash on, keeps debug locations, and records what
//! changed so that the right analyses are invalidated. What it cannot see cheaply, such as a use
//! that its definition does not dominate, is left to the verifier.

mod aggregates;
mod atomics;
mod attributes;
mod builder;
mod control_flow;
mod error;
mod globals;
mod instructions;
mod interop;
mod properties;

use std::ptr::NonNull;

use inkwell::llvm_sys::core::{LLVMCreateBuilderInContext, LLVMDisposeBuilder};
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef};
use rustc_hash::FxHashSet;

pub use builder::Builder;
pub use control_flow::Terminator;
pub(crate) use error::refuse;
pub use error::{EditError, Result};
pub use globals::{UsedList, Variable};
pub use interop::Inkwell;

use crate::analysis::Analyses;
pub use crate::cloning::{CloneRequest, Clones, DebugType, NewParameter, ParameterChange};
use crate::ir::{Function, Global, Module, Type, Value};

#[repr(C)]
pub(crate) struct Graveyard([u8; 0]);

unsafe extern "C" {
    fn ink_graveyard_new(context: LLVMContextRef) -> NonNull<Graveyard>;
    fn ink_graveyard_free(graveyard: NonNull<Graveyard>);
}

bitflags::bitflags! {
    /// What a pass has changed.
    #[doc(hidden)]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Changes: u8 {
        const INSTRUCTIONS = 1;
        const CONTROL_FLOW = 2;
        /// Who calls, or holds the address of, which function; and the set of functions.
        const CALLS = 4;
        /// Attributes, metadata and globals, which can break a module beyond the function at hand.
        const ANNOTATIONS = 8;
    }
}

/// How far a pass's edits may reach.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'ir> {
    Module,
    Function(Function<'ir>),
    /// A function inside `cgscc(…)`, where LLVM's call graph cannot take a new edge.
    FunctionInComponent(Function<'ir>),
}

/// Makes a pass's edits.
pub struct Editor<'ir> {
    module: Module<'ir>,
    scope: Scope<'ir>,
    changes: Changes,
    analyses: Analyses<'ir>,
    graveyard: Option<NonNull<Graveyard>>,
    builder: Option<LLVMBuilderRef>,
}

impl<'ir> Editor<'ir> {
    pub(crate) fn new(module: Module<'ir>, scope: Scope<'ir>, analyses: Analyses<'ir>) -> Self {
        Self { module, scope, changes: Changes::empty(), analyses, graveyard: None, builder: None }
    }

    /// The module that is being edited.
    pub fn module(&self) -> Module<'ir> {
        self.module
    }

    #[doc(hidden)]
    pub fn analyses(&self) -> &Analyses<'ir> {
        &self.analyses
    }

    #[doc(hidden)]
    pub fn changes(&self) -> Changes {
        self.changes
    }

    pub(crate) fn record(&mut self, changes: Changes) {
        self.changes |= changes;
        self.analyses.invalidate(changes);
    }

    /// Records that `values` were added as operands or taken away.
    fn record_operands(&mut self, values: impl IntoIterator<Item = Value<'ir>>) {
        let may_hold_function =
            |value: Value<'ir>| value.is_constant() && (value.as_global().is_some() || value.operand_count() > 0);
        let touches_calls = values.into_iter().any(may_hold_function);
        self.record(if touches_calls { Changes::INSTRUCTIONS | Changes::CALLS } else { Changes::INSTRUCTIONS });
    }

    fn graveyard(&mut self) -> NonNull<Graveyard> {
        // SAFETY: the context outlives the editor, which frees the graveyard.
        *self.graveyard.get_or_insert_with(|| unsafe { ink_graveyard_new(self.module.context()) })
    }

    fn raw_builder(&mut self) -> LLVMBuilderRef {
        // SAFETY: the context outlives the editor, which frees the builder.
        *self.builder.get_or_insert_with(|| unsafe { LLVMCreateBuilderInContext(self.module.context()) })
    }

    fn only_function(&self) -> Option<Function<'ir>> {
        match self.scope {
            Scope::Module => None,
            Scope::Function(function) | Scope::FunctionInComponent(function) => Some(function),
        }
    }

    /// Calls `edit` with the editor of a function pass on `function`.
    pub(crate) fn confined_to<T>(&mut self, function: Function<'ir>, edit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, Scope::Function(function));
        let result = edit(self);
        self.scope = outer;
        result
    }

    pub(crate) fn require_module_pass(&self, action: impl FnOnce() -> String) -> Result<()> {
        match self.only_function() {
            Some(function) => Err(EditError::NeedsModulePass { function: function.name(), action: action() }),
            None => Ok(()),
        }
    }

    pub(crate) fn require_live(&self, value: impl Into<Value<'ir>>) -> Result<()> {
        let value = value.into();
        let holds_erased = || self.graveyard.is_some() && globals_in([value], false).any(|it| it.is_erased());
        if value.is_erased() || holds_erased() { Err(EditError::Erased { value: value.describe() }) } else { Ok(()) }
    }

    /// Checks that this pass may change `target`.
    pub(crate) fn require_editable(&self, target: impl Into<Value<'ir>>) -> Result<()> {
        let target = target.into();
        self.require_live(target)?;
        match target.owner().or_else(|| target.as_function()) {
            Some(owner) if Some(owner) != self.only_function() && !owner.is_declaration() => {
                self.require_module_pass(|| format!("edit function `{}`", owner.name()))
            }
            _ => Ok(()),
        }
    }

    /// Checks that `value` may be an operand in `user`.
    pub(crate) fn require_usable(&self, value: Value<'ir>, user: Function<'ir>) -> Result<()> {
        self.require_live(value)?;
        if let Some(owner) = value.owner().filter(|&owner| owner != user) {
            return Err(EditError::OtherFunction { value: value.describe(), owner: owner.name(), user: user.name() });
        }
        if matches!(self.scope, Scope::FunctionInComponent(_)) {
            let mut definitions =
                globals_in([value], true).filter_map(|it| it.as_function()).filter(|it| !it.is_declaration());
            let is_known = |target: Function<'ir>| {
                target.users().any(|existing| existing.function() == user)
                    || globals_in(user.instructions().flat_map(|it| it.operands()), true).any(|it| it == *target)
            };
            if let Some(target) = definitions.find(|&target| !is_known(target)) {
                return self.require_module_pass(|| format!("add a first use of `{}` inside cgscc(…)", target.name()));
            }
        }
        Ok(())
    }
}

/// The globals among `values` and inside their constants; if asked, also in the variables and aliases among them.
fn globals_in<'ir>(
    values: impl IntoIterator<Item = Value<'ir>>,
    through_variables: bool,
) -> impl Iterator<Item = Global<'ir>> {
    let mut pending: Vec<_> = values.into_iter().filter(|value| value.is_constant()).collect();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        loop {
            let value = pending.pop()?;
            if value.as_global().is_none() || (through_variables && value.as_function().is_none()) {
                pending.extend(value.operands().filter(|&part| part.is_constant() && seen.insert(part)));
            }
            if let Some(global) = value.as_global() {
                return Some(global);
            }
        }
    })
}

pub(crate) fn require_type<'ir>(value: Value<'ir>, wanted: Type<'ir>) -> Result<()> {
    if value.ty() == wanted {
        return Ok(());
    }
    Err(EditError::WrongType { value: value.describe(), found: value.ty().to_string(), wanted: wanted.to_string() })
}

pub(crate) fn require_unused(value: Value<'_>) -> Result<()> {
    match value.uses().find(|at| at.user != value) {
        Some(at) => Err(EditError::StillUsed { value: value.describe(), user: at.user.describe() }),
        None => Ok(()),
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        if self.graveyard.is_some() {
            // A result that was computed after the last edit may be about, or hold, something erased.
            self.analyses.invalidate(Changes::INSTRUCTIONS);
        }
        // SAFETY: the pass is over, so no handle to anything erased is left.
        unsafe {
            if let Some(builder) = self.builder {
                LLVMDisposeBuilder(builder);
            }
            if let Some(graveyard) = self.graveyard {
                ink_graveyard_free(graveyard);
            }
        }
    }
}
