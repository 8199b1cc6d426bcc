//! Which functions a change touches, and from where each can be run.

use std::collections::VecDeque;
use std::rc::Rc;

use inkpass_llvm::ir::{Function, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::kernels;
use super::search::{Findings, search};
use super::verdict::{Check, Options, Verdict};
use crate::program::Program;
use crate::program::code::{Action, CONSTANT, Callee, SymbolId};
use crate::program::symbols::{Symbol, Symbols};
use crate::run::version::{Pair, Version};
use crate::value::digest;

/// How many of the nearest callers that the world outside can reach are run, for a function of the module's own.
const MOST_ENTRIES: usize = 3;

/// What a pass ran on.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a, 'ir> {
    /// These functions, as a function, loop or CGSCC pass does. Each is then run by itself.
    Functions(&'a [Function<'ir>]),
    /// The whole module. A function of the module's own is then run from those that the world outside can call.
    Module,
}

impl Program {
    /// Compares each function that both programs define. The second may use all that its module shows.
    pub fn compare(&self, after: &Self, options: &Options) -> Vec<Check> {
        let common =
            self.order.iter().copied().filter(|id| after.symbols.get(id).is_some_and(|it| it.code().is_some()));
        let mut changed: FxHashMap<_, _> = self.compare_changed(after, options).into_iter().collect();
        common.map(|id| check(&self.symbols[&id], changed.remove(&id).unwrap_or(Verdict::Same))).collect()
    }

    /// Becomes `module`, which is valid, as a pass has left it. With `options`, each function that changed is compared.
    pub fn advance<'ir>(
        &mut self,
        module: Module<'ir>,
        change: Change<'_, 'ir>,
        options: Option<&Options>,
    ) -> Vec<Check> {
        let Change::Functions(functions) = change else {
            let before = std::mem::replace(self, Self::on(module, self.device.clone()));
            let verdicts = options.map(|it| before.compare_changed(self, it)).unwrap_or_default();
            return verdicts.into_iter().map(|(id, verdict)| check(&before.symbols[&id], verdict)).collect();
        };
        let decoded = self.decode_again(module, functions);
        let order: Vec<_> = decoded.iter().map(|it| it.id).collect();
        let newer: Symbols = decoded.into_iter().map(|it| (it.id, Rc::new(it))).collect();
        let before = Version { symbols: &self.symbols, newer: None };
        let pair = Pair {
            before,
            after: Version { newer: Some(&newer), ..before },
            is_whole_module: false,
            has_other_constructors: false,
        };
        let (mut checks, changed) =
            (Vec::new(), Vec::from_iter(order.iter().copied().filter(|&id| has_other_code(pair, id))));
        if let Some(options) = options {
            let rewrites_library_calls = changed.iter().any(|&id| has_other_library_calls(pair, id));
            for id in changed {
                let findings = search(pair, id, rewrites_library_calls, options);
                checks.push(check(&newer[&id], verdict(id, &[&findings])));
            }
        }
        self.order.extend(order.into_iter().filter(|id| newer[id].code().is_some() && !self.symbols.contains_key(id)));
        self.symbols.extend(newer);
        checks
    }

    fn compare_changed(&self, after: &Self, options: &Options) -> Vec<(SymbolId, Verdict)> {
        let constructors = digest(b"llvm.global_ctors".to_vec());
        let [old, new] = [self, after].map(|it| it.symbols.get(&constructors).map(|it| it.fingerprint));
        let [before, newer] = [self, after].map(|it| Version { symbols: &it.symbols, newer: None });
        let pair = Pair { before, after: newer, is_whole_module: true, has_other_constructors: old != new };
        let has_other_data = |id| pair.both(id).any(|it| it.variable().is_some()) && has_other_fingerprint(pair, id);
        let is_changed = |&id: &SymbolId| {
            has_other_code(pair, id) || (has_body(pair, id) && self.symbols[&id].references().any(has_other_data))
        };
        let mut changed: Vec<_> = self.order.iter().copied().filter(is_changed).collect();
        changed.extend(kernels::to_launch(pair, &self.order, &changed, || self.users()));
        if changed.is_empty() {
            return Vec::new();
        }
        let rewrites_library_calls = self.order.iter().any(|&id| has_other_library_calls(pair, id));
        let (users, mut searched, mut verdicts) = (self.users(), FxHashMap::default(), Vec::new());
        let mut is_blamed = FxHashSet::default();
        for id in changed {
            let entries = entries_for(pair, &users, id);
            // What holds for any arguments holds for those that it is called with. A difference would prove nothing.
            if entries != [id] {
                let alone = search(pair, id, rewrites_library_calls, options);
                if alone.difference.is_none() && alone.entered.contains(&id) {
                    verdicts.push((id, Verdict::Same));
                    continue;
                }
            }
            for &entry in &entries {
                searched.entry(entry).or_insert_with(|| search(pair, entry, rewrites_library_calls, options));
            }
            let mut found = verdict(id, &Vec::from_iter(entries.iter().map(|entry| &searched[entry])));
            if let Verdict::Differs(difference) = &found
                && !is_blamed.insert(difference.entry.clone())
            {
                found = Verdict::NotChecked(format!("it is run from `{}`, which differs", difference.entry));
            }
            verdicts.push((id, found));
        }
        verdicts
    }

    /// For each symbol, those whose code or contents name it, in a fixed order.
    fn users(&self) -> FxHashMap<SymbolId, Vec<SymbolId>> {
        let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for symbol in self.symbols.values() {
            for used in symbol.references().filter(|&it| it != symbol.id) {
                users.entry(used).or_default().push(symbol.id);
            }
        }
        for list in users.values_mut() {
            list.sort_unstable_by_key(|id| (self.symbols[id].code().map(|it| it.steps.len()), *id));
            list.dedup();
        }
        users
    }
}

fn check(symbol: &Symbol, verdict: Verdict) -> Check {
    let verdict = match verdict {
        Verdict::Differs(mut difference) => {
            difference.location = difference.location.take().or_else(|| symbol.routine()?.location.clone());
            Verdict::Differs(difference)
        }
        other => other,
    };
    Check { function: symbol.name.to_string(), verdict }
}

fn has_body(pair: Pair<'_>, id: SymbolId) -> bool {
    pair.both(id).filter(|it| it.code().is_some()).count() == 2
}

fn has_other_fingerprint(pair: Pair<'_>, id: SymbolId) -> bool {
    pair.before.get(id).zip(pair.after.get(id)).is_some_and(|(old, new)| old.fingerprint != new.fingerprint)
}

fn has_other_code(pair: Pair<'_>, id: SymbolId) -> bool {
    has_other_fingerprint(pair, id) && has_body(pair, id)
}

/// Whether the two versions of a function do not make as many calls of each function that LLVM knows.
fn has_other_library_calls(pair: Pair<'_>, id: SymbolId) -> bool {
    let callees = |version: Version<'_>| {
        let mut callees = Vec::new();
        let Some(code) = version.get(id).and_then(Symbol::code) else { return callees };
        for step in &code.steps {
            if let Action::Call(site) = &step.action
                && let Callee::Pointer(operand @ CONSTANT..) = site.callee
                && let Some(callee) = code.constants[(operand - CONSTANT) as usize].symbol
                && version.get(callee).and_then(Symbol::routine).is_some_and(|it| it.is_known_to_llvm)
            {
                callees.push(callee);
            }
        }
        callees.sort_unstable();
        callees
    };
    callees(pair.before) != callees(pair.after)
}

/// The nearest functions that lead to `id` and that may be called with any arguments.
fn entries_for(pair: Pair<'_>, users: &FxHashMap<SymbolId, Vec<SymbolId>>, id: SymbolId) -> Vec<SymbolId> {
    // A function whose address a variable holds gives a pass nothing to go by. Nor does one that nothing calls, unless
    // the pass has emptied it for that.
    let is_emptied = |id| matches!(pair.after.get(id).and_then(Symbol::code).map(|it| &it.steps[..]), Some([only]) if matches!(only.action, Action::Unreachable));
    let is_open = |id: SymbolId| {
        let is_data = |user: &SymbolId| pair.before.get(*user).is_some_and(|it| it.variable().is_some());
        let is_exposed = users.get(&id).map_or_else(|| !is_emptied(id), |users| users.iter().any(is_data))
            && !pair.before.get(id).is_some_and(uses_own_state(pair));
        has_body(pair, id) && (is_exposed || pair.both(id).all(|it| !it.is_local))
    };
    if is_open(id) {
        return vec![id];
    }
    let (mut entries, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), VecDeque::from([id]));
    while let Some(used) = pending.pop_front().filter(|_| entries.len() < MOST_ENTRIES && seen.len() < 1000) {
        for &user in users.get(&used).into_iter().flatten().take(1000).filter(|&&it| seen.insert(it)) {
            if is_open(user) { entries.push(user) } else { pending.push_back(user) }
        }
    }
    entries.truncate(MOST_ENTRIES);
    entries
}

/// Whether a function names a variable of the module's own, which may need others to have run first.
fn uses_own_state(pair: Pair<'_>) -> impl Fn(&Symbol) -> bool {
    move |symbol| {
        symbol
            .references()
            .filter_map(|id| pair.before.get(id))
            .any(|it| it.is_local && it.variable().is_some_and(|it| !it.is_constant))
    }
}

fn verdict(id: SymbolId, findings: &[&Findings]) -> Verdict {
    if let Some((difference, _)) = findings.iter().filter_map(|it| it.difference.as_ref()).find(|it| it.1.contains(&id))
    {
        return Verdict::Differs(Box::new(difference.clone()));
    }
    if findings.iter().any(|it| it.entered.contains(&id)) {
        return Verdict::Same;
    }
    let reason = findings.iter().filter(|it| it.entered.is_empty()).find_map(|it| it.reason.clone());
    Verdict::NotChecked(reason.unwrap_or_else(|| "no run from outside the module reaches it".to_owned()))
}
