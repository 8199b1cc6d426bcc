//! Follows each function's size and text, and gives each change to the pass that made it.

use inkpass::ir::{Function, Module, Printer};
use inkpass::{Level, PassEvent};
use inkpass_gpu::{Targets, original_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::{self, Spent};
use crate::diff::Diff;
use crate::history::{History, Interest, Kind, Step};
use crate::listing;
use crate::selection::Functions;
use crate::timeline::{Timeline, identity};

/// LLVM visits every global to print one function, and takes as long for this many as for an instruction.
const GLOBALS_PER_INSTRUCTION: usize = 100;

/// A function that the module has.
#[derive(Clone, Copy, Default)]
struct Live {
    history: usize,
    /// Its address and that of its body, by which it is known under a new name.
    identity: (u64, u64),
    fingerprint: u64,
    /// Whether it has changed since it was last printed.
    is_stale: bool,
}

/// What Rust passes, or LLVM's, have used.
#[derive(Default)]
struct Account {
    printing: Spent,
    diffs: Spent,
    is_closed: bool,
}

#[derive(Default)]
pub(crate) struct Follower {
    pub(crate) chosen: Option<Functions>,
    pub(crate) histories: Vec<History>,
    /// By name, as a new signature makes a new function.
    live: FxHashMap<String, Live>,
    unnamed: FxHashMap<u64, usize>,
    printer: Printer,
    /// What printing a function costs besides its instructions.
    overhead: usize,
    most_printing: usize,
    /// LLVM's, and that of Rust passes, which also pays for the input and the result.
    accounts: [Account; 2],
}

fn identity_of(function: Function<'_>) -> (u64, u64) {
    (identity(function), identity(function.entry()))
}

impl Follower {
    /// Returns the number of instructions.
    pub(crate) fn start(&mut self, module: Module<'_>, targets: &Targets) -> usize {
        let size = module.definitions().map(|function| function.instructions().len()).sum();
        self.most_printing = bounds::printing(size);
        self.sweep(module, targets, true, &mut Timeline::default());
        for history in &mut self.histories {
            (history.first_size, history.steps) = (history.size, Vec::new());
        }
        size
    }

    pub(crate) fn is_chosen(&self, name: &str) -> bool {
        self.live.get(name).is_some_and(|live| self.histories[live.history].interest == Interest::Chosen)
    }

    /// Catches up on what was not printed: before a Rust pass, so that its diffs hold only its own work, and at the end.
    pub(crate) fn catch_up<'ir>(&mut self, module: Module<'ir>, functions: impl IntoIterator<Item = Function<'ir>>) {
        if !self.accounts.iter().any(|account| account.is_closed) {
            return;
        }
        for function in functions {
            let name = self.name(function);
            let Some(live) = self.live.get(&name).copied().filter(|live| live.is_stale) else { continue };
            if self.may_print(live.history, self.overhead, true) {
                self.histories[live.history].last = self.print(module, function);
                self.live.insert(name, Live { is_stale: false, ..live });
            }
        }
    }

    /// Whether `pass` has run on a chosen function. Some of LLVM's change one and say that they have not.
    pub(crate) fn doubts(&self, pass: &PassEvent<'_>) -> bool {
        let may_matter = self.chosen.is_some() && !pass.is_group();
        may_matter && (pass.level() == Level::Module || pass.functions().iter().any(|it| self.is_chosen(&it.name())))
    }

    /// Gives what a linker has brought in since the last pass a step of its own.
    pub(crate) fn between_passes(&mut self, module: Module<'_>, targets: &Targets, timeline: &mut Timeline) {
        if !timeline.is_running() && module.definitions().len() != self.live.len() {
            timeline.enter_gap();
            timeline.stop(true);
            self.sweep(module, targets, true, timeline);
            timeline.leave();
        }
    }

    /// Looks at what a pass that says it changed something has done. Returns whether there are new clones.
    pub(crate) fn after(&mut self, pass: &PassEvent<'_>, targets: &Targets, timeline: &mut Timeline) -> bool {
        let module = pass.module();
        if pass.level() == Level::Module {
            return self.sweep(module, targets, pass.is_rust(), timeline);
        }
        for &function in pass.functions().iter().filter(|it| !pass.is_group() && !it.is_declaration()) {
            let name = self.name(function);
            let mut touched = vec![function];
            // A call-graph pass that replaces a function also rewrites its callers.
            if self.live.get(&name).is_some_and(|live| live.identity.0 != identity(function)) {
                let mut seen = FxHashSet::from_iter([function]);
                touched.extend(function.call_sites().map(|call| call.function()).filter(|&it| seen.insert(it)));
            }
            for function in touched {
                let name = self.name(function);
                if let Some(kind) = self.measure(&name, function, module, targets, timeline) {
                    let is_printed = self.may_print(self.live[&name].history, self.overhead, pass.is_rust());
                    let text = is_printed.then(|| self.print(module, function));
                    self.record(&name, kind, text, pass.is_rust(), timeline);
                }
            }
        }
        false
    }

    /// Looks at every function. Returns whether there are new clones.
    fn sweep(&mut self, module: Module<'_>, targets: &Targets, is_rust: bool, timeline: &mut Timeline) -> bool {
        (self.printer, self.overhead) = (Printer::default(), module.globals().len() / GLOBALS_PER_INSTRUCTION);
        let named: Vec<_> = module.definitions().map(|function| (self.name(function), function)).collect();
        self.note_losses(&named, timeline);
        // A clone is compared with its original as this pass left it, so the originals go first.
        let mut order = Vec::from_iter(0..named.len());
        order.sort_by_cached_key(|&at| {
            !self.live.contains_key(&named[at].0) && original_of(module, named[at].1).is_some()
        });
        let (mut changed, known) = (Vec::new(), self.histories.len());
        for at in order {
            let (name, function) = &named[at];
            changed.extend(self.measure(name, *function, module, targets, timeline).map(|kind| (at, kind)));
        }
        let size: usize = self.live.values().map(|live| self.histories[live.history].size).sum();
        let is_quicker_whole = changed.len() * self.overhead > size;
        let mut whole = None;
        for (at, kind) in changed {
            let (name, function) = &named[at];
            let overhead = if is_quicker_whole { 0 } else { self.overhead };
            let text = self.may_print(self.live[name].history, overhead, is_rust).then(|| match is_quicker_whole {
                true => {
                    let texts = whole.get_or_insert_with(|| listing::definitions(&module.to_string()));
                    texts.get_mut(at).map(std::mem::take).unwrap_or_default()
                }
                false => self.print(module, *function),
            });
            self.record(name, kind, text, is_rust, timeline);
        }
        self.histories[known..].iter().any(|history| history.original.is_some())
    }

    /// Deals with each name that the module no longer has: its function has another, or is gone.
    fn note_losses(&mut self, named: &[(String, Function<'_>)], timeline: &mut Timeline) {
        let present: FxHashSet<_> = named.iter().map(|(name, _)| name).collect();
        let new = named.iter().filter(|(name, _)| !self.live.contains_key(name));
        let mut new: FxHashMap<_, _> = new.map(|(name, function)| (identity_of(*function), name)).collect();
        for (_, live) in Vec::from_iter(self.live.extract_if(|name, _| !present.contains(name))) {
            let history = &mut self.histories[live.history];
            if let Some(name) = new.remove(&live.identity) {
                history.former_names.push(std::mem::replace(&mut history.name, name.clone()));
                self.live.insert(name.clone(), live);
                continue;
            }
            timeline.grow(-std::mem::take(&mut history.size).cast_signed());
            if history.interest != Interest::Ignored {
                history.steps.push(Step { pass: timeline.current(), kind: Kind::Removed, size: 0, diff: None });
            }
        }
    }

    /// Takes the function's size. Returns how it has changed, if it may have and is followed.
    fn measure<'ir>(
        &mut self,
        name: &str,
        function: Function<'ir>,
        module: Module<'ir>,
        targets: &Targets,
        timeline: &mut Timeline,
    ) -> Option<Kind> {
        let (mut live, kind) = match self.live.get(name) {
            Some(&live) => (live, Kind::Changed),
            None => self.begin(name, function, module),
        };
        let (history, size) = (&mut self.histories[live.history], function.instructions().len());
        timeline.grow(size.cast_signed() - std::mem::replace(&mut history.size, size).cast_signed());
        let fingerprint = if history.interest == Interest::Ignored { 0 } else { function.fingerprint() };
        let has_changed = std::mem::replace(&mut live.fingerprint, fingerprint) != fingerprint;
        history.is_kernel = targets.find(&module.triple()).is_some_and(|gpu| gpu.is_kernel(function));
        live.identity = identity_of(function);
        self.live.insert(name.to_owned(), live);
        has_changed.then_some(kind)
    }

    fn begin<'ir>(&mut self, name: &str, function: Function<'ir>, module: Module<'ir>) -> (Live, Kind) {
        let original = original_of(module, function).map(|original| self.name(original));
        let interest = match &self.chosen {
            None => Interest::Bounded,
            Some(chosen) if original.iter().map(String::as_str).chain([name]).any(|it| chosen.contains(it)) => {
                Interest::Chosen
            }
            Some(_) => Interest::Ignored,
        };
        let kind = if original.is_some() { Kind::Cloned } else { Kind::Added };
        self.histories.push(History { name: name.to_owned(), interest, original, ..History::default() });
        (Live { history: self.histories.len() - 1, ..Live::default() }, kind)
    }

    fn may_print(&mut self, history: usize, overhead: usize, is_rust: bool) -> bool {
        let (history, account) = (&self.histories[history], &mut self.accounts[usize::from(is_rust)]);
        if history.interest == Interest::Chosen {
            return true;
        }
        // For good, or a later diff would hold the work of the passes that were not followed.
        account.is_closed = account.is_closed || !account.printing.take(history.size + overhead, self.most_printing);
        !account.is_closed
    }

    fn print<'ir>(&mut self, module: Module<'ir>, function: Function<'ir>) -> String {
        listing::definitions(&self.printer.print(module, function)).pop().unwrap_or_default()
    }

    /// Takes `text` as the function's, and records how it differs from the last.
    fn record(&mut self, name: &str, kind: Kind, text: Option<String>, is_rust: bool, timeline: &Timeline) {
        let Some(live) = self.live.get_mut(name) else { return };
        let (index, was_stale) = (live.history, std::mem::replace(&mut live.is_stale, text.is_none()));
        let history = &self.histories[index];
        let original = history.original.as_ref().and_then(|name| self.live.get(name)).filter(|live| !live.is_stale);
        let (kind, base) = match (kind, original.map(|live| &self.histories[live.history].last)) {
            (Kind::Changed, _) => (kind, history.last.as_str()),
            (_, Some(original)) if !original.is_empty() => (Kind::Cloned, original.as_str()),
            _ => (Kind::Added, ""),
        };
        let is_chosen = history.interest == Interest::Chosen;
        let mut step = Some(Step { pass: timeline.current(), kind, size: history.size, diff: None });
        if let Some(text) = text.as_ref().filter(|_| !was_stale && timeline.is_running()) {
            let diff = Diff::new(base, text, is_chosen);
            let account = &mut self.accounts[usize::from(is_rust)];
            let bytes = diff.as_ref().map_or(0, |diff| diff.text.len());
            account.is_closed |= !is_chosen && !account.diffs.take(bytes, bounds::DIFFS);
            step = step.filter(|_| diff.is_some()).map(|step| Step { diff, ..step });
        }
        let history = &mut self.histories[index];
        history.steps.extend(step);
        history.last = text.unwrap_or_default();
        if kind != Kind::Changed {
            history.first.clone_from(&history.last);
        }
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
}
