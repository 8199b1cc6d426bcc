//! The limits on the page's size and on the work of making it. They count bytes and instructions, not seconds, so
//! that what is left out does not depend on the machine. None holds for a function that the user has chosen.

const KB: usize = 1000;
const MB: usize = 1000 * KB;

/// Of all that is stored in the page, compressed. The rest of 16 MB is for its script.
pub(crate) const PAGE: usize = 15_800 * KB;
/// Below this a page is not compressed, so that it can be searched as a file.
pub(crate) const PLAIN_PAGE: usize = MB;
// Of the page, compressed, for what could otherwise crowd out the rest.
pub(crate) const WARNINGS: usize = 2 * MB;
pub(crate) const INDEX: usize = 3 * MB;
pub(crate) const MISSED_REMARKS: usize = 6 * MB;
pub(crate) const OTHER_REMARKS: usize = 2 * MB;

// Before compression. There are two sets of call trees.
pub(crate) const PASSES: usize = MB;
pub(crate) const CALL_TREES: usize = MB;
/// How many callees of one function are listed.
pub(crate) const CALLEES: usize = 1000;
/// Of one diff.
pub(crate) const DIFF: usize = MB;
/// Of a name, a message or a line.
const TEXT: usize = 4 * KB;
/// How many functions are listed.
pub(crate) const FUNCTIONS: usize = 50_000;
/// Of a source file that is read.
pub(crate) const SOURCE_FILE: u64 = 16 << 20;

// What is kept in memory until the page is made. Rust passes and LLVM's each have these to themselves.
pub(crate) const DIFFS: usize = 150 * MB;
pub(crate) const MESSAGES: usize = 100 * MB;

/// How many instructions may be printed for a module of `size`, again for each of the two.
pub(crate) fn printing(size: usize) -> usize {
    size.saturating_mul(100).clamp(2_000_000, 30_000_000)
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
}

pub(crate) fn shortened(text: &str) -> String {
    if text.len() <= TEXT {
        return text.to_owned();
    }
    let end = (0..=TEXT).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    format!("{}…", &text[..end])
}
