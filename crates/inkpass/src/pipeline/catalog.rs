//! What LLVM's pipeline parser knows.

use std::cell::OnceCell;
use std::sync::LazyLock;

use inkpass_llvm::bridge;
use inkpass_llvm::target::{self, Machine};

use crate::Level;

const GROUPS: [&str; 9] =
    ["module", "cgscc", "function", "loop", "loop-mssa", "devirt", "fixpoint", "require", "invalidate"];

pub(crate) fn listing() -> &'static str {
    static LISTING: LazyLock<String> = LazyLock::new(bridge::list_passes);
    &LISTING
}

/// The names of LLVM's passes and groups. Analyses and machine passes cannot stand in a pipeline by name.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut is_pass = false;
        let entries = listing().lines().filter_map(|line| {
            let entry = line.strip_prefix("  ");
            if entry.is_none() {
                is_pass = line.contains("passes") && !line.starts_with("Machine");
            }
            entry.filter(|_| is_pass)?.split('<').next()
        });
        entries.chain(GROUPS).collect()
    });
    NAMES.iter().copied()
}

/// The name of `level` in pipelines and messages.
pub(crate) fn level_name(level: Level) -> &'static str {
    match level {
        Level::Module => "module",
        Level::Cgscc => "cgscc",
        Level::Function => "function",
        Level::Loop => "loop",
    }
}

/// Asks LLVM's parser about pieces of a pipeline.
#[derive(Default)]
pub(super) struct Prober {
    /// Made only when a name is unknown without one: each back end brings passes of its own.
    machines: OnceCell<Vec<Machine>>,
}

impl Prober {
    fn probe(&self, pipeline: &str) -> Result<(), String> {
        let Err(plain) = bridge::probe(None, pipeline) else { return Ok(()) };
        let make = |triple: &String| Machine::new(triple, "", "", 0);
        let machines = self.machines.get_or_init(|| target::built_in_triples().iter().filter_map(make).collect());
        let mut causes = vec![plain];
        for machine in machines {
            let Err(cause) = bridge::probe(Some(machine), pipeline) else { return Ok(()) };
            causes.push(cause);
        }
        Err(causes.swap_remove(causes.iter().position(|cause| !cause.starts_with("unknown")).unwrap_or(0)))
    }

    /// Whether LLVM takes `element` in a list at `level`, if need be by nesting it.
    pub(super) fn accepts(&self, level: Level, element: &str) -> Result<(), String> {
        self.probe(&match level {
            Level::Loop => format!("function(loop({element}))"),
            _ => format!("{}({element})", level_name(level)),
        })
    }

    /// The level that LLVM gives a pipeline that begins with `element`.
    pub(super) fn own_level(&self, element: &str) -> Level {
        let is_at = |level: &Level| self.probe(&format!("{element},no-op-{}", level_name(*level))).is_ok();
        // Without a machine first: most pipelines begin with one of LLVM's plain passes.
        let plainly = |level: &Level| bridge::probe(None, &format!("{element},no-op-{}", level_name(*level))).is_ok();
        let levels = [Level::Module, Level::Cgscc, Level::Function, Level::Loop];
        levels.into_iter().find(plainly).or_else(|| levels.into_iter().find(is_at)).unwrap_or(Level::Module)
    }
}
