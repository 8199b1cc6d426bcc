//! Follows each function's size and text, and gives each change to the pass that made it.
//!
//! LLVM numbers the whole module's metadata to print one function, so a large module cannot be printed after every
//! run of every pass. A change that is not printed at once is remembered, and is picked up when the whole module is
//! next printed: as that pass's if no other touched the function meanwhile, and otherwise as the group's.

use inkpass::ir::{Function, Module};
use inkpass::{Level, PassEvent};
use inkpass_gpu::original_of;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::{self, Spent};
use crate::diff::{Diff, Kind};
use crate::listing;
use crate::timeline::{PassId, Timeline, identity};

/// Printing one function takes about as long as printing the module, divided by this.
const NUMBERING_SHARE: usize = 12;

/// Who has changed a function since it was last printed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Unprinted {
    #[default]
    Nobody,
    /// One pass, which has counted a diff as left out.
    One(PassId),
    Several,
}

#[derive(Default)]
struct Known {
    handle: u64,
    size: usize,
    text: String,
    /// For a clone, its original's name.
    original: Option<String>,
    unprinted: Unprinted,
}

#[derive(Default)]
struct Printing {
    modules: Spent,
    functions: Spent,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// By name, as a new signature makes a new function.
    functions: FxHashMap<String, Known>,
    unnamed: FxHashMap<u64, usize>,
    module_bytes: usize,
    by_rust: Printing,
    by_llvm: Printing,
    /// Whether a module pass's changes were not printed, so that any text may be out of date.
    is_behind: bool,
    /// Whether a Rust pass has run since the last pass or group on the whole module began or ended.
    rust_has_run: bool,
}

#[derive(Default)]
pub(crate) struct Found {
    pub(crate) has_new_clones: bool,
}

impl Changes {
    /// Returns the number of instructions.
    pub(crate) fn start(&mut self, module: Module<'_>) -> usize {
        let nobody = &mut Timeline::default();
        self.measure_module(module, nobody);
        self.print_module(module, nobody);
        self.functions.values().map(|known| known.size).sum()
    }

    /// Catches up before a Rust pass, so that its diffs hold only its own work.
    pub(crate) fn before(&mut self, pass: &PassEvent<'_>, timeline: &mut Timeline) {
        self.rust_has_run &= pass.level() != Level::Module;
        if !pass.is_rust() {
            return;
        }
        let is_first = !std::mem::replace(&mut self.rust_has_run, true);
        if is_first && self.has_unprinted() && self.can_print_module(true) {
            self.print_module(pass.module(), timeline);
        }
        for &function in pass.functions() {
            let name = self.name(function);
            let is_stale = self.functions.get(&name).is_some_and(|known| known.unprinted != Unprinted::Nobody);
            let cost = self.module_bytes / NUMBERING_SHARE;
            if is_stale && self.by_rust.functions.take(cost, bounds::FUNCTION_PRINTING) {
                self.print_function(&name, function, timeline);
            }
        }
    }

    /// Looks at what a pass that says it changed something has done.
    pub(crate) fn after(&mut self, pass: &PassEvent<'_>, timeline: &mut Timeline) -> Found {
        if pass.level() == Level::Module {
            return self.after_module_pass(pass, timeline);
        }
        for &function in pass.functions().iter().filter(|_| !pass.is_group()) {
            let name = self.name(function);
            // A call-graph pass that replaces a function also rewrites its callers.
            if self.functions.get(&name).is_some_and(|known| known.handle != identity(function)) {
                let mut seen = FxHashSet::from_iter([function]);
                for caller in function.call_sites().map(|call| call.function()).filter(|&caller| seen.insert(caller)) {
                    self.after_change(caller, pass.is_rust(), timeline);
                }
            }
            self.after_change(function, pass.is_rust(), timeline);
        }
        Found::default()
    }

    fn after_module_pass(&mut self, pass: &PassEvent<'_>, timeline: &mut Timeline) -> Found {
        let is_for_rust = std::mem::take(&mut self.rust_has_run);
        let (has_new_clones, has_others) = self.measure_module(pass.module(), timeline);
        if !pass.is_group() || has_others || self.has_unprinted() {
            if self.can_print_module(is_for_rust) {
                self.print_module(pass.module(), timeline);
            } else if !pass.is_group() || has_others {
                self.is_behind = true;
                if let Some(pass) = timeline.get(timeline.current()) {
                    pass.is_unprinted = true;
                }
            }
        }
        Found { has_new_clones }
    }

    fn after_change(&mut self, function: Function<'_>, is_rust: bool, timeline: &mut Timeline) {
        let (name, id) = (self.name(function), timeline.current());
        self.measure(&name, function, timeline);
        let (Some(known), Some(id), Some(pass)) = (self.functions.get_mut(&name), id, timeline.get(id)) else { return };
        pass.diffs_left_out += usize::from(known.unprinted != Unprinted::One(id));
        known.unprinted = match known.unprinted {
            Unprinted::Nobody if !self.is_behind => Unprinted::One(id),
            Unprinted::One(same) if same == id => Unprinted::One(id),
            _ => Unprinted::Several,
        };
        let cost = self.module_bytes / NUMBERING_SHARE + known.text.len();
        let printing = if is_rust { &mut self.by_rust } else { &mut self.by_llvm };
        if known.unprinted == Unprinted::One(id)
            && (is_rust || pass.printed.take(cost, bounds::FUNCTION_PRINTING_BY_PASS))
            && printing.functions.take(cost, bounds::FUNCTION_PRINTING)
        {
            self.print_function(&name, function, timeline);
        }
    }

    fn has_unprinted(&self) -> bool {
        self.is_behind || self.functions.values().any(|known| known.unprinted != Unprinted::Nobody)
    }

    fn can_print_module(&mut self, is_for_rust: bool) -> bool {
        let printing = if is_for_rust { &mut self.by_rust } else { &mut self.by_llvm };
        printing.modules.take(self.module_bytes, bounds::MODULE_PRINTING)
    }

    fn name(&mut self, function: Function<'_>) -> String {
        let next = self.unnamed.len();
        match String::from_utf8(function.name_bytes()) {
            Ok(name) if name.is_empty() => {
                format!("(unnamed {})", self.unnamed.entry(identity(function)).or_insert(next))
            }
            Ok(name) => name,
            Err(name) => name.as_bytes().escape_ascii().to_string(),
        }
    }

    fn original(&self, name: &str) -> Option<&Known> {
        self.functions.get(self.functions.get(name)?.original.as_ref()?)
    }

    fn measure(&mut self, name: &str, function: Function<'_>, timeline: &mut Timeline) {
        let known = self.functions.entry(name.to_owned()).or_default();
        known.handle = identity(function);
        resize(known, function.instructions().len(), timeline);
    }

    /// Says whether there are new clones, and whether any function came or went.
    fn measure_module(&mut self, module: Module<'_>, timeline: &mut Timeline) -> (bool, bool) {
        let (mut has_new_clones, mut has_others, mut present) = (false, false, FxHashSet::default());
        for function in module.definitions() {
            let name = self.name(function);
            let is_new = !self.functions.contains_key(&name);
            self.measure(&name, function, timeline);
            if is_new {
                has_others = true;
                let original = original_of(module, function).map(|original| self.name(original));
                has_new_clones |= original.as_ref().is_some_and(|original| self.functions.contains_key(original));
                self.functions.entry(name.clone()).or_default().original = original;
            }
            present.insert(name);
        }
        for (_, known) in self.functions.iter_mut().filter(|(name, known)| known.size > 0 && !present.contains(*name)) {
            has_others = true;
            resize(known, 0, timeline);
        }
        (has_new_clones, has_others)
    }

    fn print_function(&mut self, name: &str, function: Function<'_>, timeline: &mut Timeline) {
        let text = listing::definitions(&function.to_string()).pop().unwrap_or_default();
        self.compare(name, text, timeline);
    }

    fn print_module(&mut self, module: Module<'_>, timeline: &mut Timeline) {
        let printed = module.to_string();
        self.module_bytes = printed.len();
        let names: Vec<_> = module.definitions().map(|function| self.name(function)).collect();
        let present: FxHashSet<_> = names.iter().collect();
        let mut gone: Vec<_> = self.functions.keys().filter(|name| !present.contains(name)).cloned().collect();
        gone.sort_unstable();
        // A clone is compared with its original as this pass left it, so the originals go first.
        let (clones, others): (Vec<_>, Vec<_>) =
            names.iter().zip(listing::definitions(&printed)).partition(|(name, _)| self.original(name).is_some());
        for (name, text) in others.into_iter().chain(clones) {
            self.compare(name, text, timeline);
        }
        for name in gone {
            self.compare(&name, String::new(), timeline);
            self.functions.remove(&name);
        }
        self.is_behind = false;
    }

    /// Takes `new` as the function's text, and records how it differs from the last.
    fn compare(&mut self, name: &str, new: String, timeline: &mut Timeline) {
        let known = self.functions.entry(name.to_owned()).or_default();
        let (old, unprinted) = (std::mem::take(&mut known.text), std::mem::take(&mut known.unprinted));
        let (author, is_combined) = match unprinted {
            Unprinted::One(id) if !self.is_behind && !new.is_empty() => {
                if let Some(pass) = timeline.get(Some(id)) {
                    pass.diffs_left_out -= 1;
                }
                (Some(id), false)
            }
            _ => (timeline.current_on_module(), self.is_behind || unprinted != Unprinted::Nobody),
        };
        if let Some(pass) = timeline.get(author).filter(|_| old != new) {
            let original = self.original(name);
            let (kind, base) = match original.filter(|original| !original.text.is_empty()) {
                _ if new.is_empty() => (Kind::Removed, &old),
                _ if !old.is_empty() => (Kind::Changed, &old),
                Some(original) => (Kind::Cloned, &original.text),
                None => (Kind::Added, &old),
            };
            if pass.diff_bytes >= bounds::diffs_of_pass(pass.is_rust) {
                pass.diffs_left_out += 1;
            } else if let Some(diff) = Diff::new(name, kind, is_combined && kind == Kind::Changed, base, &new) {
                pass.diff_bytes += diff.text.len();
                pass.diffs.push(diff);
            }
        }
        if let Some(known) = self.functions.get_mut(name) {
            known.text = new;
        }
    }
}

fn resize(known: &mut Known, size: usize, timeline: &mut Timeline) {
    let old = std::mem::replace(&mut known.size, size);
    if let Some(pass) = timeline.get(timeline.current()) {
        pass.growth += size.cast_signed() - old.cast_signed();
    }
}
