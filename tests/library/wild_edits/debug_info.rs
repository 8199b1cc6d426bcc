//! The edits of debug information and of what a global says, with picked arguments.

use super::edits::Edit;

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[];
