//! A registry inside someone else's pass manager. `inkpass-plugin` is the ready-made way to use this.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub use inkpass_llvm::bridge::PassBuilder;
use inkpass_llvm::bridge::{self, Changes, Resolved, Stack, Subject};
use inkpass_llvm::messages::{self, Message};
pub use inkpass_llvm::plugin_entry_point as entry_point;

use super::RunOptions;
use super::host::Host;
use crate::edit::Editor;
use crate::ir::Block;
use crate::panic::catch_panic;
use crate::pass::AnyPass;
use crate::pipeline::lower::{Entry, Lowering, Table};
use crate::pipeline::{lower_extension, syntax};
use crate::{Error, ExtensionPoint, FunctionCx, Level, LoopCx, ModuleCx, Registry, Required, Result, Severity};

type TripleFilter = Box<dyn Fn(&str) -> bool>;

/// A pipeline that a plugin adds to its host's default ones.
#[must_use]
pub struct Extension {
    point: ExtensionPoint,
    pipeline: String,
    wants_triple: Option<TripleFilter>,
}

impl Extension {
    /// Runs `pipeline`, in the syntax of `-passes`, at `point`.
    pub fn new(point: ExtensionPoint, pipeline: &str) -> Self {
        Self { point, pipeline: pipeline.to_owned(), wants_triple: None }
    }

    /// Has its Rust passes skip the modules whose triple `wants` refuses.
    pub fn only_for(self, wants: impl Fn(&str) -> bool + 'static) -> Self {
        Self { wants_triple: Some(Box::new(wants)), ..self }
    }
}

/// Adds a pass that stands where one could not be made. Until a pass runs there is no context to report the error to.
fn add_failure(table: &mut Table, level: Level, error: Error) -> String {
    let pass = match level {
        Level::Module => AnyPass::Module(Arc::new(Required(move |_: &mut ModuleCx| Err(error.clone())))),
        Level::Loop => AnyPass::Loop(Arc::new(Required(move |_: &mut LoopCx| Err(error.clone())))),
        _ => AnyPass::Function(Arc::new(Required(move |_: &mut FunctionCx| Err(error.clone())))),
    };
    let (name, text) = ("inkpass".to_owned(), "inkpass".to_owned());
    let placeholder = table.add(Entry::Pass { name, text, pass, shares_manager: true });
    if level == Level::Cgscc { format!("function({placeholder})") } else { placeholder }
}

struct Guest {
    /// Or why the plugin could not be set up.
    registry: Result<Registry>,
    /// The passes, by number, that run only on some modules.
    gates: Vec<(Range<usize>, TripleFilter)>,
    host: Host<'static, 'static>,
}

impl Guest {
    /// Hands what has been reported to the program that loaded us.
    fn flush(&self, stack: Stack<'_>) {
        let diagnostics = std::mem::take(&mut *self.host.outcome.borrow_mut()).diagnostics;
        let Some(module) = stack.module else { return };
        for diagnostic in &diagnostics {
            let level = match diagnostic.severity {
                Severity::Error => messages::Level::Error,
                Severity::Warning => messages::Level::Warning,
                Severity::Remark => messages::Level::Remark,
                Severity::Note => messages::Level::Note,
            };
            // The host writes the severity itself.
            let text = diagnostic.to_string();
            messages::diagnose(module, level, text.split_once(": ").map_or(&text, |(_, rest)| rest));
        }
    }
}

impl bridge::Host for Guest {
    fn resolve(&self, element: &str, level: Level) -> Option<Resolved> {
        if let Some(resolved) = self.host.resolve(element, level) {
            return Some(resolved);
        }
        let elements = syntax::parse(element).ok()?;
        let name = elements.first()?.name;
        let mut table = self.host.table.borrow_mut();
        let lowered = match &self.registry {
            // LLVM first asks with a bare `fixpoint`, to learn its level, and drops the failure that it gets.
            Ok(registry) if name == "fixpoint" || registry.get(name).is_some() => {
                Lowering::new(registry, &mut table).list(element, &elements, level)
            }
            // Any name may have been ours, and "unknown pass" would hide the cause.
            Err(error) if !name.contains('#') => Err(error.clone()),
            _ => return None,
        };
        let list = lowered.unwrap_or_else(|error| add_failure(&mut table, level, error));
        let is_wrapped = !list.is_empty() && level == Level::Module;
        Some(Resolved::Pipeline(if is_wrapped { format!("module({list})") } else { list }))
    }

    fn run_pass<'ir>(&self, id: usize, editor: Editor<'ir>, subject: Subject<'ir>, stack: Stack<'ir>) -> Changes {
        if self.gates.iter().any(|(passes, wants)| passes.contains(&id) && !wants(&editor.module().triple())) {
            return Changes::empty();
        }
        let changes = self.host.run_pass(id, editor, subject, stack);
        self.flush(stack);
        changes
    }

    fn halted(&self) -> bool {
        self.host.halted()
    }

    fn verifies_edits(&self) -> bool {
        self.host.verifies_edits()
    }

    fn found_invalid(&self, stack: Stack<'_>) {
        self.host.found_invalid(stack);
        self.flush(stack);
    }

    fn left_invalid(&self, stack: Stack<'_>) {
        self.host.left_invalid(stack);
        self.flush(stack);
    }

    fn skipped(&self, name: &str, first: Block<'_>) {
        self.host.skipped(name, first);
    }

    fn before_pass(&self, _: Stack<'_>) {}

    fn after_pass(&self, _: Stack<'_>, _: bool) {}

    fn unsettled(&self, rounds: u32, stack: Stack<'_>) {
        self.host.unsettled(rounds, stack);
        self.flush(stack);
    }

    fn message(&self, _: Message, _: Stack<'_>) {}

    fn panicked(&self, payload: Box<dyn Any + Send>, stack: Stack<'_>) {
        self.host.panicked(payload, stack);
        self.flush(stack);
    }
}

/// Makes the passes of the registry from `describe` known to `builder`, and adds its pipelines at their
/// extension points. Returns false if the builder cannot take Rust passes.
pub fn attach(builder: PassBuilder, describe: impl FnOnce() -> Result<(Registry, Vec<Extension>)>) -> bool {
    // Each plugin in a process has this at an address of its own.
    static IDENTITY: u8 = 0;
    let mut table = Table { tag: format!("{:p}.", &IDENTITY), ..Table::default() };
    let (mut extensions, mut gates) = (Vec::new(), Vec::new());
    let (registry, wanted) = match catch_panic(describe) {
        Ok((registry, wanted)) => (Ok(registry), wanted),
        Err(error) => {
            extensions.push((ExtensionPoint::PipelineStart, add_failure(&mut table, Level::Module, error.clone())));
            (Err(error), Vec::new())
        }
    };
    for (Extension { point, pipeline, wants_triple }, registry) in wanted.into_iter().zip(registry.iter().cycle()) {
        let first = table.entries.len();
        match lower_extension(registry, &mut table, point, &pipeline) {
            Ok(lowered) if lowered.is_empty() => {}
            Ok(lowered) => {
                extensions.push((point, lowered));
                gates.extend(wants_triple.map(|wants| (first..table.entries.len(), wants)));
            }
            // Not at its own point, which some pipelines lack.
            Err(error) => {
                extensions.push((ExtensionPoint::PipelineStart, add_failure(&mut table, Level::Module, error)));
            }
        }
    }
    builder.attach(
        Guest { registry, gates, host: Host::new(table, &Registry::new(), &RunOptions::default(), &mut []) },
        &extensions,
    )
}
