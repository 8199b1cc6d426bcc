//! The builtins that the libraries define, by name and parameters.

use rustc_hash::FxHashMap;

use super::signature::{self, Parameter};

pub(crate) struct Overloads(FxHashMap<String, Vec<String>>);

impl Overloads {
    pub(crate) fn new<'a>(symbols: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut all: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for symbol in symbols {
            let text = String::from_utf8_lossy(symbol).into_owned();
            all.entry(signature::base_name(symbol).unwrap_or(&text).to_owned()).or_default().push(text);
        }
        Self(all)
    }

    /// The symbols that are called `name`.
    pub(crate) fn named(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn defines(&self, symbol: &str) -> bool {
        self.named(signature::base_name(symbol.as_bytes()).unwrap_or(symbol)).iter().any(|own| own == symbol)
    }

    /// The symbol of `name` with these parameters.
    pub(crate) fn find(&self, name: &str, wanted: &[Parameter]) -> Option<&str> {
        let matching = self.named(name).iter().filter(|it| signature::parameters(it).as_deref() == Some(wanted));
        // The least, as the symbols come in no order.
        matching.min().map(String::as_str)
    }
}
