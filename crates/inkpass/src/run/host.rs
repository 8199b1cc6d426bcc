//! All that happens round a pass: LLVM's managers drive, and call this for each one.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use inkpass_llvm::bridge::{self, Changes, Resolved, Stack, Subject};
use inkpass_llvm::messages::{self, Message};
use tracing::span::EnteredSpan;

use super::{Outcome, RunOptions};
use crate::call_stack::backtrace_if_wanted;
use crate::context::Report;
use crate::diagnostic::from_message;
use crate::edit::Editor;
use crate::ir::{Block, Module, Slot};
use crate::panic::{catch_panic, panic_error};
use crate::pass::AnyPass;
use crate::pipeline::lower::{Entry, Table};
use crate::validation::{Ran, Validator};
use crate::verify::{Stage, verify_stage};
use crate::{
    Diagnostic, Error, ErrorKind, FunctionCx, Level, LoopCx, ModuleCx, Observer, PassCx, PassEvent, Registry,
    RemarkKind, Severity, Validation,
};

/// Verifies the module after passes, any of which may be to blame.
pub(super) fn verify_result(module: Module<'_>) -> crate::Result<()> {
    verify_stage(module, None, Stage::Output)
        .map_err(|error| error.help("set `RunOptions::verify_each` to learn which pass did it"))
}

pub(super) struct Host<'a, 'o> {
    pub(super) table: RefCell<Table>,
    pub(super) outcome: RefCell<Outcome>,
    verify_each: bool,
    verify_edits: bool,
    processor: (String, String),
    observers: RefCell<&'a mut [&'o mut dyn Observer]>,
    spans: RefCell<Vec<(usize, EnteredSpan)>>,
    halted: Cell<bool>,
    /// The pass and message of each diagnostic that is not to be repeated.
    reported: RefCell<HashSet<(String, String)>>,
    /// What the Rust pass that has just run changed.
    changes: Cell<Changes>,
    validator: Option<RefCell<Validator>>,
}

impl<'a, 'o> Host<'a, 'o> {
    pub(super) fn new(
        table: Table,
        registry: &Registry,
        options: &RunOptions,
        observers: &'a mut [&'o mut dyn Observer],
    ) -> Self {
        let (outcome, spans, halted, reported, changes) = Default::default();
        Self {
            table: table.into(),
            verify_each: options.verify_each,
            verify_edits: options.verify_edits,
            processor: (options.cpu.clone(), options.features.clone()),
            observers: observers.into(),
            validator: Validator::new(options.validate, registry).map(RefCell::new),
            outcome,
            spans,
            halted,
            reported,
            changes,
        }
    }

    /// Adds where we are to what `diagnostic` says itself, and passes it on.
    pub(super) fn report(&self, mut diagnostic: Diagnostic, stack: Stack<'_>) {
        if let ([function], None) = (stack.functions, &diagnostic.function) {
            let own_line = diagnostic.source.take();
            diagnostic = diagnostic.at(*function);
            diagnostic.source = own_line.or(diagnostic.source);
        }
        if !stack.frames.is_empty() {
            diagnostic.passes = stack.frames.iter().map(|frame| frame.name.to_owned()).collect();
        }
        diagnostic.input = diagnostic.input.or_else(|| Some(stack.module?.name()));
        if diagnostic.severity == Severity::Error {
            self.halted.set(true);
            diagnostic.backtrace = diagnostic.backtrace.or_else(backtrace_if_wanted);
        }
        // Stored first, so that an observer that panics loses nothing.
        self.outcome.borrow_mut().diagnostics.push(diagnostic.clone());
        if let Ok(mut observers) = self.observers.try_borrow_mut() {
            for observer in observers.iter_mut() {
                observer.diagnostic(&diagnostic);
            }
        }
    }

    fn fail(&self, error: Error, stack: Stack<'_>) {
        for diagnostic in error.into_diagnostics() {
            self.report(diagnostic, stack);
        }
    }

    fn notify(&self, stack: Stack<'_>, tell: impl Fn(&mut dyn Observer, &PassEvent<'_>)) {
        if let (Some(&frame), Some(module)) = (stack.frames.last(), stack.module) {
            let event = PassEvent { frame, stack, module };
            for observer in self.observers.borrow_mut().iter_mut() {
                tell(*observer, &event);
            }
        }
    }

    fn verify_after(&self, stack: Stack<'_>, changed: bool) -> crate::Result<()> {
        let (Some(frame), Some(module)) = (stack.frames.last(), stack.module) else { return Ok(()) };
        let stage = Stage::After(frame.name);
        // Verifying a function misses what it shares with others, but the module after each function is quadratic.
        let reaches_further = frame.id.is_some() && self.changes.get().contains(Changes::ANNOTATIONS);
        if frame.level == Level::Module || reaches_further {
            return verify_stage(module, None, stage);
        }
        let suspects = stack.functions.iter().filter(|_| changed && !frame.is_group);
        suspects.into_iter().try_for_each(|&function| verify_stage(module, Some(function), stage))
    }

    /// Takes one step of validation, if that is wanted. After an error the IR may be in any state.
    fn with_validator<T>(&self, stack: Stack<'_>, step: impl FnOnce(&mut Validator) -> crate::Result<T>) -> Option<T> {
        let validator = self.validator.as_ref().filter(|_| !self.halted.get())?;
        let error = match catch_panic(|| step(&mut validator.borrow_mut())) {
            Ok(result) => return Some(result),
            Err(error) if error.kind() == ErrorKind::Panic => error.help("the fault is in validation, not in the pass"),
            Err(error) => error,
        };
        self.fail(error, stack);
        None
    }

    fn prepare_to_validate(&self, stack: Stack<'_>) {
        self.with_validator(stack, |validator| {
            let table = self.table.borrow();
            let entry = stack.frames.last().and_then(|frame| table.entries.get(frame.id?));
            validator.before_pass(stack, matches!(entry, Some(Entry::Pass { pass, .. }) if pass.changes_behaviour()));
            Ok(())
        });
    }

    fn validate(&self, stack: Stack<'_>, changed: bool) {
        let is_rust = stack.frames.last().is_some_and(|frame| frame.id.is_some());
        let ran = Ran { changed, changes: if is_rust { self.changes.get() } else { Changes::empty() } };
        let Some(findings) = self.with_validator(stack, |validator| validator.after_pass(stack, ran)) else { return };
        if findings.validation == Validation::default() {
            return;
        }
        self.outcome.borrow_mut().validation.append(findings.validation.clone());
        for observer in self.observers.borrow_mut().iter_mut() {
            observer.validated(&findings.validation);
        }
        for error in findings.errors {
            self.report(error, stack);
        }
    }
}

impl bridge::Host for Host<'_, '_> {
    fn resolve(&self, element: &str, level: Level) -> Option<Resolved> {
        match self.table.borrow().find(element)? {
            (id, Entry::Pass { name, text, pass, shares_manager }) if pass.level() == level => Some(Resolved::Pass {
                id,
                name: name.clone(),
                text: text.clone(),
                required: pass.is_required(),
                shares_manager: *shares_manager,
            }),
            (_, Entry::Fixpoint { rounds, body, level: own }) if *own == level => {
                Some(Resolved::Fixpoint { rounds: *rounds, body: body.clone() })
            }
            _ => None,
        }
    }

    fn run_pass<'ir>(&self, id: usize, mut editor: Editor<'ir>, subject: Subject<'ir>, stack: Stack<'ir>) -> Changes {
        if self.verify_each {
            bridge::watch_reads(&mut editor);
        }
        self.changes.set(Changes::empty());
        let table = self.table.borrow();
        // In a plugin, LLVM runs a required pass even after an error.
        let Some(Entry::Pass { name, pass, .. }) = table.entries.get(id).filter(|_| !self.halted.get()) else {
            return Changes::empty();
        };
        let common =
            PassCx { editor, name: stack.frames.last().map_or("", |frame| frame.name), reports: RefCell::default() };
        let (result, mut common) = match (pass, subject) {
            (AnyPass::Function(pass), Subject::Function(function)) => {
                let mut cx = FunctionCx { common, function };
                (catch_panic(|| pass.run(&mut cx)), cx.common)
            }
            (AnyPass::Module(pass), _) => {
                let mut cx = ModuleCx { common };
                (catch_panic(|| pass.run(&mut cx)), cx.common)
            }
            (AnyPass::Loop(pass), Subject::Loop { header, visits }) => {
                let mut cx = LoopCx { outer: FunctionCx { common, function: header.function() }, header, visits };
                (catch_panic(|| pass.run(&mut cx)), cx.outer.common)
            }
            _ => (Ok(()), common),
        };
        let result = result.and_then(|()| Ok(bridge::finish_edits(&mut common.editor)?));
        for report in common.reports.into_inner() {
            match report {
                Report::Diagnostic(diagnostic) => self.report(*diagnostic, stack),
                Report::DiagnosticOnce(diagnostic) => {
                    if self.reported.borrow_mut().insert((name.to_owned(), diagnostic.message.clone())) {
                        self.report(*diagnostic, stack);
                    }
                }
                Report::Count(what, amount) => self.outcome.borrow_mut().count(name, what, amount),
                Report::Result(result) => self.outcome.borrow_mut().results.push(result),
            }
        }
        if let Err(error) = result {
            self.fail(error, stack);
        }
        self.changes.set(bridge::changes_of(&common.editor));
        self.changes.get()
    }

    fn halted(&self) -> bool {
        self.halted.get()
    }

    fn processor(&self) -> (String, String) {
        self.processor.clone()
    }

    fn verifies_edits(&self) -> bool {
        self.verify_edits
    }

    fn found_invalid(&self, stack: Stack<'_>) {
        if let Some(Err(error)) = stack.module.map(verify_result) {
            // The pass that is about to run is not to blame.
            self.fail(error, Stack { frames: &[], functions: &[], ..stack });
        }
        if !self.halted() {
            self.fail(Error::of_kind(ErrorKind::BrokenIr, "the pipeline left invalid IR"), stack);
        }
    }

    fn left_invalid(&self, stack: Stack<'_>) {
        if !self.halted()
            && let Err(error) = self.verify_after(stack, true)
        {
            self.fail(error, stack);
        }
        if !self.halted() {
            self.found_invalid(stack);
        }
    }

    fn skipped(&self, name: &str, first: Block<'_>) {
        if !self.halted()
            && first.function().attributes().get(Slot::Function, "optnone").is_some()
            && let Some(place) = first.terminator()
        {
            messages::remark(RemarkKind::Missed, name, place, || {
                format!("`{name}` did not run: the function is `optnone`, and the pass is not required")
            });
        }
    }

    fn before_pass(&self, stack: Stack<'_>) {
        if tracing::span_enabled!(tracing::Level::INFO)
            && let Some(frame) = stack.frames.last()
        {
            let span = tracing::info_span!("pass", name = frame.name, function = frame.function.map(|it| it.name()));
            self.spans.borrow_mut().push((stack.frames.len(), span.entered()));
        }
        self.notify(stack, |observer, event| observer.before_pass(event));
        self.prepare_to_validate(stack);
    }

    fn after_pass(&self, stack: Stack<'_>, changed: bool) {
        self.spans.borrow_mut().pop_if(|(depth, _)| *depth == stack.frames.len());
        if changed {
            self.outcome.borrow_mut().changed = true;
        }
        if self.verify_each
            && !self.halted.get()
            && let Err(error) = self.verify_after(stack, changed)
        {
            self.fail(error, stack);
        }
        self.validate(stack, changed);
        self.notify(stack, |observer, event| observer.after_pass(event, changed));
    }

    fn unsettled(&self, rounds: u32, stack: Stack<'_>) {
        let warning =
            Diagnostic::warning(format!("`fixpoint` stopped after {rounds} rounds with the IR still changing"));
        self.report(warning.help("raise `max`, or look for two passes that undo each other"), stack);
    }

    fn message(&self, message: Message, stack: Stack<'_>) {
        self.report(from_message(message), stack);
    }

    fn panicked(&self, payload: Box<dyn Any + Send>, stack: Stack<'_>) {
        self.fail(panic_error(payload), stack);
    }
}
