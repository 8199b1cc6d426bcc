//! Questions to the analyses, and the expander, with picked arguments.

use super::edits::Edit;

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[];
