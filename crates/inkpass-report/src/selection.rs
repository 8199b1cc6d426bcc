//! The functions that a user wants to know all about.

use std::fmt;

use inkpass::{Error, ErrorKind, Result};
use regex_lite::Regex;

use crate::names::readable;

/// The functions whose symbol or demangled name holds a match of a regular expression. See [`Report::follow`].
///
/// [`Report::follow`]: crate::Report::follow
#[derive(Clone)]
pub struct Functions(Regex);

impl Functions {
    /// Fails if `pattern` is no regular expression.
    pub fn matching(pattern: &str) -> Result<Self> {
        Regex::new(pattern).map(Self).map_err(|cause| {
            Error::of_kind(ErrorKind::Usage, format!("`{pattern}` is no regular expression: {cause}"))
                .help("put `\\` before each of `( ) [ ] { } * + ? . | ^ $` that stands for itself")
        })
    }

    /// The regular expression.
    pub fn pattern(&self) -> &str {
        self.0.as_str()
    }

    pub(crate) fn contains(&self, symbol: &str) -> bool {
        self.0.is_match(symbol) || readable(symbol).is_some_and(|name| self.0.is_match(&name))
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Functions").field(&self.pattern()).finish()
    }
}
