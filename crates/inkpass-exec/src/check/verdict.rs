//! What a comparison is asked, and what it answers.

use inkpass_llvm::ir::Location;

/// How to look for a difference. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Picks the inputs. The same seed gives the same answer.
    pub seed: u64,
    /// Whether to try thousands of inputs on a function, and not a few. On by default.
    pub is_thorough: bool,
    /// Whether a parameter that is not `noundef` is also given `undef`. On by default.
    pub tries_undef: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, is_thorough: true, tries_undef: true }
    }
}

/// The answer for one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The function's name.
    pub function: String,
    /// What was found.
    pub verdict: Verdict,
}

/// What was found about one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It is unchanged; or both versions ran to their end on at least one input, and no input showed a difference.
    Same,
    /// No input gave an answer, for this reason.
    NotChecked(String),
    /// The second version does something that the first cannot.
    Differs(Box<Difference>),
}

/// An input on which two versions differ, with its numbers made small.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The function that was called. It is a caller, if the one that changed is the module's own.
    pub entry: String,
    /// Where the difference shows in the source, if debug information says.
    pub location: Option<Location>,
    /// Each argument, as in `i32 %x = 0`.
    pub arguments: Vec<String>,
    /// For a GPU's function, the grid that it ran on, in words.
    pub launch: Option<String>,
    /// Each value that the runs found in memory, or were given by an outside function.
    pub memory: Vec<String>,
    /// What the first version did, as in `returns i32 0`.
    pub before: String,
    /// What the second did.
    pub after: String,
}
