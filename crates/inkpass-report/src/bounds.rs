//! The limits on the page's size and on the work of making it. They count bytes, not seconds, so that what is
//! left out does not depend on the machine.

use serde::Serialize;

use crate::json::to_json;

const KB: usize = 1000;
const MB: usize = 1000 * KB;

// The parts of the page, which together stay under 16 MB. There are two sets of call trees.
pub(crate) const PASSES: usize = MB;
pub(crate) const RUST_DIFFS: usize = 6 * MB;
pub(crate) const LLVM_DIFFS: usize = 4 * MB;
pub(crate) const CALL_TREES: usize = MB;
pub(crate) const WARNINGS: usize = MB;
pub(crate) const RUST_REMARKS: usize = MB;
pub(crate) const LLVM_REMARKS: usize = 500 * KB;

/// How many callees of one function are listed.
pub(crate) const CALLEES: usize = 1000;
/// Of one function's diff.
pub(crate) const DIFF: usize = 64 * KB;
/// Of a name, a message or a line of IR.
const TEXT: usize = 2 * KB;

// Bytes of IR that LLVM may print. Rust passes and LLVM's each have these to themselves.
pub(crate) const MODULE_PRINTING: usize = 200 * MB;
pub(crate) const FUNCTION_PRINTING: usize = 100 * MB;
/// What one pass may use of that, so that some is left for the end of the pipeline.
pub(crate) const FUNCTION_PRINTING_BY_PASS: usize = FUNCTION_PRINTING / 32;

/// How many bytes of diffs are worth computing for one pass.
pub(crate) fn diffs_of_pass(is_rust: bool) -> usize {
    if is_rust { RUST_DIFFS } else { LLVM_DIFFS / 6 }
}

/// What has been used of one limit.
#[derive(Clone, Default)]
pub(crate) struct Spent(usize);

impl Spent {
    /// Spends `cost` if that stays within `limit`.
    pub(crate) fn take(&mut self, cost: usize, limit: usize) -> bool {
        let total = self.0.saturating_add(cost);
        if total <= limit {
            self.0 = total;
        }
        total <= limit
    }

    /// Spends the bytes that `item` takes in a list on the page.
    pub(crate) fn take_room(&mut self, item: &impl Serialize, limit: usize) -> bool {
        self.take(to_json(item).len() + 1, limit)
    }
}

pub(crate) fn shortened(text: &str) -> String {
    if text.len() <= TEXT {
        return text.to_owned();
    }
    let end = (0..=TEXT).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    format!("{}…", &text[..end])
}
