//! The editor's state, and the checks and records that every edit shares. The edits are in the other files.

use std::cell::{Cell, OnceCell};
use std::ptr::NonNull;

use inkwell::llvm_sys::core::{LLVMCreateBuilderInContext, LLVMDisposeBuilder};
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analyses, unverified};
use crate::changes::Changes;
use crate::cloning::plain_tuples::PlainTuples;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Call, Function, Global, Instruction, Module, Node, Value, debug, globals_in};

#[repr(C)]
pub(crate) struct Graveyard([u8; 0]);

unsafe extern "C" {
    fn ink_graveyard_new(context: LLVMContextRef) -> NonNull<Graveyard>;
    fn ink_replace_uses<'ir>(old: Value<'ir>, new: Value<'ir>);
    fn ink_graveyard_free(graveyard: NonNull<Graveyard>);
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
    pub(super) module: Module<'ir>,
    scope: Scope<'ir>,
    changes: Changes,
    pub(super) analyses: Analyses<'ir>,
    graveyard: Option<NonNull<Graveyard>>,
    builder: Option<LLVMBuilderRef>,
    pub(crate) plain_tuples: Option<PlainTuples>,
    /// The calls that were built or moved in functions that have funclets.
    pub(super) placed_calls: FxHashSet<Call<'ir>>,
    /// Inside `cgscc(…)`, the globals that the function has been seen to lead to.
    pub(super) known_globals: OnceCell<FxHashSet<Global<'ir>>>,
    /// The tuples that have been found to lead to no `null`.
    pub(super) whole_tuples: FxHashSet<Node<'ir>>,
    /// Where code last went after a block's phis.
    pub(super) after_phis: Option<Instruction<'ir>>,
    pub(super) has_used_inkwell: bool,
    /// Whether to check that `read_inkwell` changes nothing, and what that has found.
    pub(crate) watches_reads: bool,
    pub(super) has_edited_in_read: Cell<bool>,
    /// The lists of globals that were made for compile units, to grow in place.
    pub(super) growing_globals: FxHashMap<debug::CompileUnit<'ir>, Node<'ir>>,
}

impl<'ir> Editor<'ir> {
    pub(crate) fn new(module: Module<'ir>, scope: Scope<'ir>, analyses: Analyses<'ir>) -> Self {
        Self {
            module,
            scope,
            changes: Changes::empty(),
            analyses,
            graveyard: None,
            builder: None,
            plain_tuples: None,
            placed_calls: FxHashSet::default(),
            known_globals: OnceCell::new(),
            whole_tuples: FxHashSet::default(),
            after_phis: None,
            has_used_inkwell: false,
            watches_reads: false,
            has_edited_in_read: Cell::new(false),
            growing_globals: FxHashMap::default(),
        }
    }

    /// The module that is being edited.
    pub fn module(&self) -> Module<'ir> {
        self.module
    }

    /// The analyses, as of the last edit. A result borrows the editor, so it cannot outlive the next one.
    pub fn analyses(&self) -> &Analyses<'ir> {
        &self.analyses
    }

    pub(crate) fn changes(&self) -> Changes {
        self.changes
    }

    /// Does what had to wait for the end of the pass. No handle may be used afterwards.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.has_edited_in_read.get() {
            self.record(Changes::all());
            return refuse("change the IR inside `read_inkwell`", "that is only for reading; use `edit().inkwell()`");
        }
        if self.has_used_inkwell
            && let Some(function) = self.only_function()
        {
            self.analyses.llvm.forget_properties(*function);
        }
        self.name_funclets()
    }

    pub(crate) fn record(&mut self, changes: Changes) {
        self.changes |= changes;
        self.analyses.invalidate(changes);
    }

    /// Has the whole module verified before LLVM's next pass, even if this is a function pass.
    pub(super) fn doubt_module(&self) {
        self.analyses.llvm.unverified.add_module();
    }

    /// Call this after changing the attributes, linkage, name or metadata of `holder`. If that is a global, the
    /// functions that use it were analysed with the old ones.
    pub(crate) fn changed_properties(&self, holder: impl Into<Value<'ir>>) {
        let Some(global) = holder.into().as_global() else { return };
        self.analyses.llvm.forget_properties(global);
        // Verifying the function that the pass runs on does not look at what it calls.
        if let (Some(declared), Some(own)) = (global.as_function(), self.only_function())
            && declared != own
            && !unverified::is_valid(declared, Changes::all())
        {
            self.doubt_module();
        }
    }

    /// Makes every use of `old` a use of `new`, and frees nothing.
    ///
    /// # Safety
    /// `old` is an instruction or a parameter, and `new` another value of its type.
    pub(crate) unsafe fn move_uses(&mut self, old: Value<'ir>, new: Value<'ir>) {
        // SAFETY: the caller's promise.
        unsafe { ink_replace_uses(old, new) }
    }

    /// Records that `values` were added as operands or taken away.
    pub(super) fn record_operands(&mut self, values: impl IntoIterator<Item = Value<'ir>>) {
        let may_hold_function =
            |value: Value<'ir>| value.is_constant() && (value.as_global().is_some() || value.operand_count() > 0);
        let touches_calls = values.into_iter().any(may_hold_function);
        self.record(if touches_calls { Changes::INSTRUCTIONS | Changes::CALLS } else { Changes::INSTRUCTIONS });
    }

    /// Records that `new` took the place of `old` as an operand.
    pub(super) fn record_replacement(&mut self, old: Value<'ir>, new: Value<'ir>) {
        self.record_operands([old, new]);
        // Either may be a cast of a function, on its way to a call.
        if old.ty().address_space().is_some() {
            self.record(Changes::CALLS);
        }
    }

    pub(super) fn graveyard(&mut self) -> NonNull<Graveyard> {
        // SAFETY: the context outlives the editor, which frees the graveyard.
        *self.graveyard.get_or_insert_with(|| unsafe { ink_graveyard_new(self.module.context()) })
    }

    pub(super) fn raw_builder(&mut self) -> LLVMBuilderRef {
        // SAFETY: the context outlives the editor, which frees the builder.
        *self.builder.get_or_insert_with(|| unsafe { LLVMCreateBuilderInContext(self.module.context()) })
    }

    pub(super) fn only_function(&self) -> Option<Function<'ir>> {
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
        match value.outermost().map(Global::parent) {
            Some(Some(home)) if home == self.module => Ok(()),
            Some(Some(home)) => {
                Err(EditError::OtherModule { value: value.describe(), owner: home.name(), module: self.module.name() })
            }
            None if self.graveyard.is_none() || !value.holds_erased() => Ok(()),
            _ => Err(EditError::Erased { value: value.describe() }),
        }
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

    /// [`require_usable`](Self::require_usable), for an operand that is no jump target.
    pub(crate) fn require_operand(&self, value: Value<'ir>, user: Function<'ir>) -> Result<()> {
        self.require_usable(value, user)?;
        if value.ty().is_metadata() && value.is_constant() {
            return refuse(format!("use `{value}`"), "it is no metadata");
        }
        value.ty().require_passable().map(drop)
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
            let used = || globals_in(user.instructions().flat_map(|it| it.operands()), true).collect();
            let is_known = |target: Function<'ir>| self.known_globals.get_or_init(used).contains(&target);
            if let Some(target) = definitions.find(|&target| !is_known(target)) {
                return self.require_module_pass(|| format!("add a first use of `{}` inside cgscc(…)", target.name()));
            }
        }
        Ok(())
    }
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
