//! Inline assembly may name a global, and no use shows that.

use inkpass::edit::UsedList;
use inkpass::ir::{Function, Global, Module, ValueKind};
use rustc_hash::FxHashSet;

/// The globals that must keep their names and stay one, whether or not any code seems to use them.
pub(crate) fn pinned_globals(module: Module<'_>) -> FxHashSet<Global<'_>> {
    [UsedList::Linker, UsedList::Compiler].iter().flat_map(|list| list.members(module)).collect()
}

/// The globals whose names are words of the assembly in `function`. A word may only look like one.
pub(super) fn named_in<'ir>(module: Module<'ir>, function: Function<'ir>) -> Vec<Global<'ir>> {
    let mut named = Vec::new();
    for call in function.calls() {
        let ValueKind::InlineAsm(assembly) = call.called_value().kind() else { continue };
        let text = String::from_utf8_lossy(&assembly.text()).replace("$$", "$");
        for word in text.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)) {
            // A dot may be part of a name, or come before a vector's element.
            named.extend([word].into_iter().chain(word.split('.')).filter_map(|name| module.global(name)));
        }
    }
    named
}
