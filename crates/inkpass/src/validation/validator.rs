//! Keeps a decoded copy of the module in step with a pipeline, and compares the two after each pass.
//!
//! What is not compared is only noted as stale, and decoded just before the next pass that is. So a run of passes
//! that nobody asked about costs one decoding, and only of the functions that they changed.

use std::collections::{BTreeSet, HashMap};

use inkpass_exec::{Change, Options, Program};
use inkpass_llvm::bridge::{self, Changes, Frame, Stack};

use super::exempt;
use super::findings::Findings;
use super::tally::Validate;
use crate::ir::{Function, Module, Opcode};
use crate::verify::{Stage, verify_stage};
use crate::{Level, Registry, Result};

/// A function's name. A handle cannot be kept from one callback to the next.
type Name = Vec<u8>;

/// What is done about a running pass once it ends.
enum Plan {
    /// Nothing by itself: a group, or a pass that an exempt one runs as a part of its work.
    Ignore,
    /// Note what it changed.
    Note,
    /// Count what it changed as not checked. It has the hash of each function as it was.
    Exempt(HashMap<Name, u64>),
    Compare,
}

struct Running {
    plan: Plan,
    /// The members of a call-graph component, which may be split or dissolved by the end of the pass.
    members: Vec<Name>,
}

/// How a pass has ended.
#[derive(Clone, Copy)]
pub(crate) struct Ran {
    pub(crate) changed: bool,
    /// What it changed, if it is written in Rust.
    pub(crate) changes: Changes,
}

pub(crate) struct Validator {
    which: Validate,
    /// For its devices.
    registry: Registry,
    /// None while the whole module is stale.
    program: Option<Program>,
    stale: BTreeSet<Name>,
    running: Vec<Running>,
}

impl Validator {
    pub(crate) fn new(which: Validate, registry: &Registry) -> Option<Self> {
        (which != Validate::Off).then(|| Self {
            which,
            registry: registry.clone(),
            program: None,
            stale: BTreeSet::new(),
            running: Vec::new(),
        })
    }

    /// `rust_changes_behaviour` is what the pass says, if it is written in Rust.
    pub(crate) fn before_pass(&mut self, stack: Stack<'_>, rust_changes_behaviour: bool) {
        let (Some(frame), Some(module)) = (stack.frames.last(), stack.module) else { return };
        let is_inside_exempt = self.running.iter().any(|it| matches!(it.plan, Plan::Exempt(_)));
        let plan = match frame.id {
            _ if frame.is_group || is_inside_exempt => Plan::Ignore,
            None if self.which == Validate::Rust => Plan::Note,
            None if exempt::changes_behaviour(frame.name) => Plan::Exempt(hashes(frame, module, stack.functions)),
            Some(_) if rust_changes_behaviour => Plan::Exempt(hashes(frame, module, stack.functions)),
            _ => Plan::Compare,
        };
        if matches!(plan, Plan::Compare) {
            self.catch_up(module, stack.functions);
        }
        let members = stack.functions.iter().filter(|_| frame.level == Level::Cgscc && !frame.is_group);
        self.running.push(Running { plan, members: members.map(|it| it.name_bytes()).collect() });
    }

    /// Fails if the pass has left invalid IR, which cannot be run.
    pub(crate) fn after_pass(&mut self, stack: Stack<'_>, Ran { changed, changes }: Ran) -> Result<Findings> {
        let (Some(frame), Some(module)) = (stack.frames.last(), stack.module) else { return Ok(Findings::default()) };
        let Some(Running { plan, members }) = self.running.pop().filter(|_| changed) else {
            return Ok(Findings::default());
        };
        let mut functions = with_named(module, stack.functions, &members);
        functions.retain(|&function| frame.level != Level::Cgscc || !is_left_for_dead(function));
        if matches!(plan, Plan::Compare | Plan::Exempt(_)) {
            verify(frame, module, &functions, changes)?;
        }
        let mut findings = Findings::default();
        match (plan, &mut self.program) {
            // Something is stale only if the pass has run others, and those are not to be compared through it.
            (Plan::Compare, Some(program)) if self.stale.is_empty() => {
                let change = if frame.level == Level::Module { Change::Module } else { Change::Functions(&functions) };
                let mut options = Options::default();
                (options.is_thorough, options.tries_undef) = (frame.id.is_some(), frame.id.is_some());
                return Ok(Findings::of(program.advance(module, change, Some(&options)), Some(frame.name)));
            }
            (Plan::Exempt(before), _) => {
                for function in subjects(frame, module, &functions) {
                    if before.get(&function.name_bytes()).is_some_and(|&old| old != function.structural_hash()) {
                        findings.skip(Some(frame.name), function.name(), "the pass means to change behaviour");
                    }
                }
            }
            // The passes of such a group have been seen one by one.
            (Plan::Ignore, _) if frame.level != Level::Module => return Ok(findings),
            _ => {}
        }
        if frame.level == Level::Module {
            // A group too: `cgscc` erases by itself the functions that its passes left dead.
            self.program = None;
        } else {
            self.stale.extend(functions.iter().map(|it| it.name_bytes()));
        }
        Ok(findings)
    }

    fn catch_up<'ir>(&mut self, module: Module<'ir>, next: &[Function<'ir>]) {
        let stale = std::mem::take(&mut self.stale);
        match &mut self.program {
            None => self.program = Some(Program::on(module, self.registry.device_for(module))),
            Some(_) if stale.is_empty() => {}
            // A function with no name cannot be looked up, so those of the next pass are decoded in any case.
            Some(program) => drop(program.advance(module, Change::Functions(&with_named(module, next, &stale)), None)),
        }
    }
}

/// `functions`, and those of `names` that are still there: each once, and only if it has a body.
fn with_named<'a, 'ir>(
    module: Module<'ir>,
    functions: &[Function<'ir>],
    names: impl IntoIterator<Item = &'a Name>,
) -> Vec<Function<'ir>> {
    let all = functions.iter().copied().chain(names.into_iter().filter_map(|name| module.function(name)));
    indexmap::IndexSet::<_>::from_iter(all.filter(|it| !it.is_declaration())).into_iter().collect()
}

/// The inliner cannot erase a callee that it has used up, so it leaves it a body that is one `unreachable`.
fn is_left_for_dead(function: Function<'_>) -> bool {
    function.instructions().map(|it| it.opcode()).eq([Opcode::Unreachable]) && function.call_sites().next().is_none()
}

fn subjects<'ir>(frame: &Frame<'_>, module: Module<'ir>, functions: &[Function<'ir>]) -> Vec<Function<'ir>> {
    if frame.level == Level::Module { module.definitions().collect() } else { functions.to_vec() }
}

fn hashes<'ir>(frame: &Frame<'_>, module: Module<'ir>, functions: &[Function<'ir>]) -> HashMap<Name, u64> {
    subjects(frame, module, functions).iter().map(|it| (it.name_bytes(), it.structural_hash())).collect()
}

fn verify<'ir>(frame: &Frame<'_>, module: Module<'ir>, functions: &[Function<'ir>], changes: Changes) -> Result<()> {
    let stage = Stage::After(frame.name);
    if frame.level == Level::Module {
        return verify_stage(module, None, stage);
    }
    // The verifier that explains itself walks the whole compile unit for each function.
    let mut broken = functions.iter().filter(|&&function| !bridge::is_still_valid(function, changes));
    broken.try_for_each(|&function| verify_stage(module, Some(function), stage))
}
