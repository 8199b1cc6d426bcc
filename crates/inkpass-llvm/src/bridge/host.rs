//! What the bridge asks of the Rust side of a run.

use std::any::Any;
use std::cell::RefCell;

use super::stack::Stack;
use crate::analysis::unverified;
use crate::changes::Changes;
use crate::edit::editor::Editor;
use crate::edit_error;
use crate::enums::Level;
use crate::ir::{Block, Function};
use crate::messages::Message;

/// What a pipeline element that LLVM does not know stands for.
pub enum Resolved {
    /// One of the host's passes.
    Pass {
        /// The host's number for it.
        id: usize,
        /// Its name in pipelines.
        name: String,
        /// Its name with its options.
        text: String,
        /// Whether bisecting and `optnone` leave it in.
        required: bool,
        /// For a loop pass, whether LLVM's passes may run in the same loop manager.
        shares_manager: bool,
    },
    /// A pipeline of the same level.
    Pipeline(String),
    /// A pipeline that repeats until the IR stands still.
    Fixpoint {
        /// The most times that it runs.
        rounds: u32,
        /// Its passes.
        body: String,
    },
}

/// What a Rust pass runs on.
#[derive(Clone, Copy)]
pub enum Subject<'ir> {
    /// The whole module.
    Module,
    /// One function.
    Function(Function<'ir>),
    /// One loop.
    Loop {
        /// Its header.
        header: Block<'ir>,
        /// For the headers of the loops that the manager is to come to next.
        visits: &'ir RefCell<Vec<Block<'ir>>>,
    },
}

/// The Rust side of a run. A panic in any method is caught and given to [`panicked`](Self::panicked).
pub trait Host {
    /// What `element` stands for in a list at `level`, if the host knows it.
    fn resolve(&self, element: &str, level: Level) -> Option<Resolved>;
    /// Runs the pass that has the number `id`.
    fn run_pass<'ir>(&self, id: usize, editor: Editor<'ir>, subject: Subject<'ir>, stack: Stack<'ir>) -> Changes;
    /// Whether to skip every pass from now on. In a plugin, LLVM's required passes run all the same.
    fn halted(&self) -> bool;
    /// Whether what Rust passes have changed is verified before one of LLVM's runs.
    fn verifies_edits(&self) -> bool;
    /// That verification has failed. The host must halt.
    fn found_invalid(&self, stack: Stack<'_>);
    /// The loop pass that has just run has left its function invalid. The host must halt.
    fn left_invalid(&self, stack: Stack<'_>);
    /// LLVM has left the Rust pass `name` out on the function or loop that begins with `first`.
    fn skipped(&self, name: &str, first: Block<'_>);
    /// The innermost pass or group of `stack` is about to run.
    fn before_pass(&self, stack: Stack<'_>);
    /// It has run, and says whether it changed anything.
    fn after_pass(&self, stack: Stack<'_>, changed: bool);
    /// A fixpoint used all its rounds.
    fn unsettled(&self, rounds: u32, stack: Stack<'_>);
    /// LLVM has a diagnostic.
    fn message(&self, message: Message, stack: Stack<'_>);
    /// The processor and features to make a target machine for, if the plan has none and a Rust pass needs one.
    fn processor(&self) -> (String, String) {
        Default::default()
    }
    /// Another of these methods has panicked.
    fn panicked(&self, payload: Box<dyn Any + Send>, stack: Stack<'_>);
}

/// For [`Host::run_pass`], once the pass has succeeded: makes the edits that had to wait for its end.
pub fn finish_edits(editor: &mut Editor<'_>) -> edit_error::Result<()> {
    editor.finish()
}

/// What the pass that had `editor` has changed.
pub fn changes_of(editor: &Editor<'_>) -> Changes {
    editor.changes()
}

/// Whether the verifier accepts `function`, which was valid before these `changes`. It looks at nothing else.
pub fn is_still_valid(function: Function<'_>, changes: Changes) -> bool {
    unverified::is_valid(function, changes)
}

/// Has [`finish_edits`] fail if the pass changes the IR inside [`Editor::read_inkwell`], which then takes a walk over it.
pub fn watch_reads(editor: &mut Editor<'_>) {
    editor.watches_reads = true;
}
