//! One run of a Rust pass.

use std::cell::RefCell;
use std::ops::Deref;

use super::hooks::Bridge;
use super::host::{Host, Subject};
use super::loop_upkeep::{Invalid, Upkeep};
use crate::analysis::{Analyses, LoopRun};
use crate::changes::Changes;
use crate::edit::editor::{Editor, Scope};
use crate::enums::Level;
use crate::ir::{Block, Function, Module};

impl<H: Deref<Target: Host + Sized>> Bridge<H> {
    pub(super) fn run_on<'ir>(
        &self,
        id: usize,
        module: Module<'ir>,
        function: Option<Function<'ir>>,
        subject: Subject<'ir>,
    ) -> Changes {
        // SAFETY: these parts of the bridge outlive the pass.
        let (cache, llvm) = unsafe { (&*std::ptr::from_ref(&self.cache), &*std::ptr::from_ref(&self.llvm)) };
        let in_component = || self.frames.borrow().iter().any(|frame| frame.level == Level::Cgscc);
        let scope = match function {
            Some(function) if in_component() => Scope::FunctionInComponent(function),
            Some(function) => Scope::Function(function),
            None => Scope::Module,
        };
        let editor = Editor::new(module, scope, Analyses::new(module, cache, llvm));
        let run = || self.guarded(None, |stack| self.host.run_pass(id, editor, subject, stack));
        if self.is_guest.get() { module.while_open(run) } else { run() }.unwrap_or(Changes::all())
    }

    /// # Safety
    /// `run` is on `function`, and lives until the pass that has begun is ended.
    pub(super) unsafe fn run_on_loop<'ir>(
        &self,
        id: usize,
        module: Module<'ir>,
        function: Function<'ir>,
        run: LoopRun,
    ) -> Changes {
        let Some(&standing) = self.loop_passes.borrow().get(&id) else { return Changes::empty() };
        // SAFETY: the caller's promise.
        let upkeep = unsafe { Upkeep::new(run, &self.llvm, function, standing) };
        let is_halted = || self.guarded(None, |_| self.host.halted()).unwrap_or(true);
        if is_halted() {
            upkeep.stop();
            return Changes::empty();
        }
        let Ok(before) = upkeep.prepare() else {
            self.guarded(None, |stack| self.host.found_invalid(stack));
            upkeep.stop();
            return Changes::empty();
        };
        self.drop_analyses_if(!before.is_empty());
        let visits = RefCell::default();
        // SAFETY: the pass has yet to run. It takes any `'ir`, so it cannot keep `visits` past its end.
        let subject = unsafe { Subject::Loop { header: upkeep.header(), visits: &*std::ptr::from_ref(&visits) } };
        let own = self.run_on(id, module, Some(function), subject);
        let after = upkeep.finish(own).unwrap_or_else(|Invalid| {
            self.guarded(None, |stack| self.host.left_invalid(stack));
            Changes::empty()
        });
        self.drop_analyses_if(!after.is_empty());
        upkeep.visit(&Vec::from_iter(visits.take().into_iter().map(Block::raw_block)));
        if is_halted() {
            upkeep.stop();
        }
        before | own | after
    }
}
