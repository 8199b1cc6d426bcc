//! The functions that a user wants to know all about.

use std::fmt;

use inkpass::{Error, ErrorKind, Result};
use regex_lite::Regex;

use crate::names::readable;

/// Some functions, by their symbols or their demangled names. See [`Report::follow`](crate::Report::follow).
#[derive(Clone)]
pub struct Functions(Vec<Regex>);

impl Functions {
    /// Those whose name holds a match of any of `patterns`, or is one of them letter for letter.
    ///
    /// Fails if one is no regular expression.
    pub fn matching(patterns: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let parse = |pattern: &str| {
            Regex::new(pattern).map_err(|cause| {
                Error::of_kind(ErrorKind::Usage, format!("`{pattern}` is no regular expression: {cause}"))
                    .help("put `\\` before each of `( ) [ ] { } * + ? . | ^ $` that stands for itself")
            })
        };
        patterns.into_iter().map(|pattern| parse(pattern.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// The regular expressions.
    pub fn patterns(&self) -> Vec<String> {
        self.0.iter().map(Regex::to_string).collect()
    }

    pub(crate) fn contains(&self, symbol: &str) -> bool {
        let fits = |name: &str| self.0.iter().any(|pattern| pattern.is_match(name) || pattern.as_str() == name);
        fits(symbol) || readable(symbol).is_some_and(|name| fits(&name))
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Functions").field(&self.patterns()).finish()
    }
}
