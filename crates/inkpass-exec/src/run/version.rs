//! The two versions of a program that are compared.

use crate::program::code::{Code, SymbolId};
use crate::program::symbols::{Symbol, Symbols};

/// The symbols of a program, some of which may be overlaid with newer ones.
#[derive(Clone, Copy)]
pub(crate) struct Version<'p> {
    pub(crate) symbols: &'p Symbols,
    pub(crate) newer: Option<&'p Symbols>,
}

impl<'p> Version<'p> {
    pub(crate) fn get(self, id: SymbolId) -> Option<&'p Symbol> {
        self.newer.and_then(|it| it.get(&id)).or_else(|| self.symbols.get(&id)).map(|it| &**it)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// What the language leaves to choice is unknown.
    Before,
    /// Every choice is made.
    After,
}

#[derive(Clone, Copy)]
pub(crate) struct Pair<'p> {
    pub(crate) before: Version<'p>,
    pub(crate) after: Version<'p>,
    /// Whether the change may rest on what the whole module shows. Its own variables then start as they are
    /// initialized, and are no part of a result.
    pub(crate) is_whole_module: bool,
    /// Whether constructors may have been run ahead of time, into those variables.
    pub(crate) has_other_constructors: bool,
}

impl<'p> Pair<'p> {
    pub(crate) fn version(self, role: Role) -> Version<'p> {
        if role == Role::Before { self.before } else { self.after }
    }

    /// The symbol in each version that has it.
    pub(crate) fn both(self, id: SymbolId) -> impl Iterator<Item = &'p Symbol> {
        [self.before.get(id), self.after.get(id)].into_iter().flatten()
    }

    /// The body to run for `symbol`. One that the other version only declares is an outside function in both.
    pub(crate) fn body(self, symbol: &'p Symbol) -> Option<&'p Code> {
        symbol.code().filter(|_| self.both(symbol.id).all(|it| it.code().is_some()))
    }

    /// Whether a variable is in both versions, and may be written in both.
    pub(crate) fn is_shared_state(self, id: SymbolId) -> bool {
        let is_state =
            |it: &&Symbol| it.variable().is_some_and(|it| !it.is_constant) && !(it.is_local && self.is_whole_module);
        self.both(id).filter(is_state).count() == 2
    }
}
