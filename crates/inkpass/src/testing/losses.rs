//! Noticing that a Rust pass has dropped debug information.
//!
//! A front end leaves some code with no location, and LLVM's utilities drop what they cannot keep true. So only what a
//! pass could have kept counts as lost.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::ir::debug::Record;
use crate::ir::{Function, Instruction, Opcode, Value};
use crate::{Diagnostic, Error, Observer, PassEvent};

/// Stands for a handle, which cannot outlive the event.
type Id = u64;

fn id<'ir>(value: impl Into<Value<'ir>>) -> Id {
    let value = value.into();
    // LLVM's utilities free what they erase, and the address may come back for something else.
    let opcode = value.as_instruction().map(|it| it.opcode() as u32);
    BuildHasherDefault::<DefaultHasher>::default().hash_one((value, opcode))
}

/// An instruction before the pass.
struct Seen {
    has_location: bool,
    block: Id,
    next: Option<Id>,
}

impl Seen {
    fn new(instruction: Instruction<'_>) -> Self {
        let has_location = instruction.debug_location().is_some();
        Self { has_location, block: id(instruction.block()), next: instruction.next().map(id) }
    }

    /// Whether it was taken out of its block, and not only split off with what follows it.
    fn has_moved(&self, now: Instruction<'_>) -> bool {
        self.block != id(now.block()) && self.next != now.next().map(id)
    }
}

/// A debug record before the pass that gave its variable a value.
struct Witness {
    variable: String,
    /// The instruction that it stood before, and those that it read.
    needs: Vec<Id>,
}

impl Witness {
    fn new<'ir>(record: &Record<'ir>, before: Instruction<'ir>) -> Option<Self> {
        let binding = record.binding()?;
        let is_never_written = |value: &Value<'_>| {
            let is_slot = value.as_instruction().is_some_and(|it| it.opcode() == Opcode::Alloca);
            is_slot && value.users().all(|user| user.opcode() != Opcode::Store)
        };
        if binding.values.iter().any(|value| value.is_undefined() || is_never_written(value)) {
            return None;
        }
        let read = binding.values.iter().filter_map(|value| value.as_instruction());
        Some(Self { variable: binding.variable.name(), needs: [before].into_iter().chain(read).map(id).collect() })
    }
}

/// A function with debug information, before the pass.
struct Described {
    name: Vec<u8>,
    instructions: HashMap<Id, Seen>,
    witnesses: Vec<Witness>,
}

#[derive(Default)]
pub(super) struct DebugInfoWatch {
    before: HashMap<Id, Described>,
    /// Every function that the pass was given.
    functions: HashSet<Id>,
    /// The opcodes of the instructions that had no location, and that the pass may have copied.
    unlocated: HashSet<u32>,
    pub(super) loss: Option<Error>,
}

fn functions_of<'ir>(pass: &PassEvent<'ir>) -> Vec<Function<'ir>> {
    if pass.functions().is_empty() { pass.module().definitions().collect() } else { pass.functions().to_vec() }
}

/// Whether it stands for no step of the source. LLVM's utilities make these with no location.
fn is_scaffolding(instruction: Instruction<'_>) -> bool {
    const MARKERS: [&str; 5] =
        ["llvm.lifetime.", "llvm.stacksave", "llvm.stackrestore", "llvm.assume", "llvm.experimental.noalias."];
    let is_marker = |callee: Function<'_>| MARKERS.iter().any(|prefix| callee.name().starts_with(prefix));
    match instruction.opcode() {
        Opcode::Phi | Opcode::Alloca | Opcode::CleanupRet | Opcode::CatchSwitch => true,
        Opcode::Br => instruction.operands().len() == 1,
        _ => instruction.as_call().and_then(|call| call.callee()).is_some_and(is_marker),
    }
}

impl DebugInfoWatch {
    fn lost_location<'ir>(&self, function: Function<'ir>, before: &Described) -> Option<Instruction<'ir>> {
        let instructions: Vec<_> = function.instructions().collect();
        let now: HashSet<_> = instructions.iter().copied().map(id).collect();
        // What is built in the place of an instruction with no location has none either, wherever it ends up.
        let has_replaced_one = before.instructions.iter().any(|(id, seen)| !seen.has_location && !now.contains(id));
        let seen = |it: Instruction<'_>| before.instructions.get(&id(it));
        for (index, run) in instructions.split(|it| it.debug_location().is_some()).enumerate() {
            // As in a front end's output, what sets up the frame belongs to no source line. Nor does what
            // was built beside an instruction that had none to pass on.
            let is_beside_one = run.iter().any(|&it| seen(it).is_some_and(|seen| !seen.has_location));
            let is_excused = index == 0 || is_beside_one || has_replaced_one;
            for &instruction in run {
                let is_lost = match seen(instruction) {
                    // A debugger would jump about if hoisted code kept its line.
                    Some(seen) => seen.has_location && !seen.has_moved(instruction),
                    None if is_scaffolding(instruction) => false,
                    None => !is_excused && !self.unlocated.contains(&(instruction.opcode() as u32)),
                };
                if is_lost {
                    return Some(instruction);
                }
            }
        }
        None
    }

    fn loss_in(&self, function: Function<'_>, before: &Described, moved_out: &HashSet<Id>) -> Option<String> {
        if function.subprogram().is_none() {
            return Some("the function's `DISubprogram`".to_owned());
        }
        if let Some(instruction) = self.lost_location(function, before) {
            return Some(format!("the location of `{instruction}`"));
        }
        let variables: HashSet<_> =
            function.debug_records().filter_map(|(it, _)| Some(it.variable()?.name())).collect();
        let blocks: HashSet<_> = function.blocks().map(id).collect();
        // A record goes with its block, and cannot follow a value into another function.
        let could_stay = |witness: &Witness| {
            let is_in_place = before.instructions.get(&witness.needs[0]).is_some_and(|it| blocks.contains(&it.block));
            is_in_place && !witness.needs.iter().any(|id| moved_out.contains(id))
        };
        let lost = before.witnesses.iter().find(|it| !variables.contains(&it.variable) && could_stay(it))?;
        Some(format!("the variable `{}`", lost.variable))
    }

    fn first_loss(&self, pass: &PassEvent<'_>) -> Option<Error> {
        let functions = functions_of(pass);
        let live: HashSet<_> = functions.iter().copied().map(id).collect();
        // A function that is given another signature is a new one with the old name.
        let gone = self.before.iter().filter(|(id, it)| !live.contains(id) && !it.name.is_empty());
        let replaced: HashMap<_, _> = gone.map(|(_, it)| (&it.name, it)).collect();
        let before = |it: Function<'_>| self.before.get(&id(it)).or_else(|| replaced.get(&it.name_bytes()).copied());
        let added = functions.iter().filter(|&&it| !self.functions.contains(&id(it)) && before(it).is_none());
        let moved_out: HashSet<_> = added.flat_map(|it| it.instructions()).map(id).collect();
        functions.iter().find_map(|&function| {
            let loss = self.loss_in(function, before(function)?, &moved_out)?;
            let error = Error::new(format!("pass `{}` dropped debug information: {loss}", pass.name()));
            Some(error.map(|diagnostic| Diagnostic { function: Some(function.name()), ..diagnostic }))
        })
    }
}

impl Observer for DebugInfoWatch {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        if !pass.is_rust() || self.loss.is_some() {
            return;
        }
        *self = Self::default();
        for function in functions_of(pass) {
            self.functions.insert(id(function));
            if function.subprogram().is_none() {
                continue;
            }
            let unlocated = function.instructions().filter(|it| it.debug_location().is_none());
            self.unlocated.extend(unlocated.map(|it| it.opcode() as u32));
            let described = Described {
                name: function.name_bytes(),
                instructions: function.instructions().map(|it| (id(it), Seen::new(it))).collect(),
                witnesses: function.debug_records().filter_map(|(record, at)| Witness::new(&record, at)).collect(),
            };
            self.before.insert(id(function), described);
        }
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        if pass.is_rust() && changed && self.loss.is_none() {
            self.loss = self.first_loss(pass);
        }
    }
}
