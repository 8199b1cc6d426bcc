//! What to validate, and how much of it could be.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Which passes of a pipeline have what they changed run before and after, and compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validate {
    /// None.
    #[default]
    Off,
    /// Those written in Rust.
    Rust,
    /// LLVM's too, each on fewer inputs.
    All,
}

/// How many functions were compared. One counts again for each pass that changes it.
///
/// It prints as `N checked, N not checked, N differ`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validation {
    /// How many got an answer, those that differ included.
    pub checked: usize,
    /// Those that got none.
    pub unchecked: Vec<Unchecked>,
    /// How many differ. Each is an error of the kind [`Miscompile`](crate::ErrorKind::Miscompile).
    pub differ: usize,
}

/// A function of which nothing is known: it may be right or wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// The pass that changed it, unless two modules were compared.
    pub pass: Option<String>,
    /// Its name.
    pub function: String,
    /// Why it was not checked.
    pub reason: String,
}

impl Validation {
    pub(crate) const NONE: &'static Self = &Self { checked: 0, unchecked: Vec::new(), differ: 0 };

    /// Adds the counts of `later`.
    pub fn append(&mut self, later: Self) {
        self.checked += later.checked;
        self.unchecked.extend(later.unchecked);
        self.differ += later.differ;
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} checked, {} not checked, {} differ", self.checked, self.unchecked.len(), self.differ)
    }
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pass, function, reason } = self;
        match pass {
            Some(pass) => write!(f, "`{function}` was not checked after `{pass}`: {reason}"),
            None => write!(f, "`{function}` was not checked: {reason}"),
        }
    }
}
