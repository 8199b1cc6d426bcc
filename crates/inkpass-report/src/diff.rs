//! The difference between two listings of a function.
//!
//! One new instruction renumbers every unnamed value after it. So lines are matched with those numbers masked, and
//! a matched line counts as changed only if it now uses another value.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp};

use crate::bounds::{self, shortened};
use crate::listing::digits_at;

const CONTEXT: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Diff {
    pub(crate) added: usize,
    pub(crate) removed: usize,
    /// Lines that begin with `+`, `-` or a space, and `@` with the number of equal lines skipped.
    pub(crate) text: String,
    pub(crate) lines_left_out: usize,
}

struct Line<'a> {
    text: &'a str,
    masked: u64,
    /// The unnamed values and blocks that it mentions.
    numbers: Vec<&'a str>,
    /// How many of those, from the first, it defines.
    defines: usize,
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let (mut hasher, mut numbers) = (FxHasher::default(), Vec::new());
        let label = digits_at(bytes, 0);
        numbers.extend((label > 0).then(|| &text[..label]));
        let (mut at, mut kept, mut is_quoted) = (label, label, false);
        while at < bytes.len() {
            let byte = bytes[at];
            is_quoted ^= byte == b'"';
            at += 1;
            if byte == b'%' && !is_quoted && digits_at(bytes, at) > 0 {
                hasher.write(&bytes[kept..at]);
                kept = at + digits_at(bytes, at);
                numbers.push(&text[at..kept]);
            }
        }
        hasher.write(&bytes[kept..]);
        let defines = match text.starts_with("define ") {
            true => numbers.len(),
            false => usize::from(label > 0 || (text.starts_with("  %") && digits_at(bytes, 3) > 0)),
        };
        Self { text, masked: hasher.finish(), numbers, defines }
    }
}

/// Which new number each old one became.
#[derive(Default)]
struct Renumbering<'a> {
    new_of: FxHashMap<&'a str, &'a str>,
    taken: FxHashSet<&'a str>,
}

impl<'a> Renumbering<'a> {
    /// Whether the first `count` numbers of two lines mean the same. Two that are both still free are paired.
    fn agrees(&mut self, old: &Line<'a>, new: &Line<'a>, count: usize) -> bool {
        old.numbers.iter().zip(&new.numbers).take(count).all(|(&old, &new)| match self.new_of.get(old) {
            Some(&known) => known == new,
            None => self.taken.insert(new) && self.new_of.insert(old, new).is_none(),
        })
    }
}

/// Every line of both texts, with its sign.
fn signed_lines<'a>(old: &'a str, new: &'a str) -> Vec<(char, &'a str)> {
    let [old, new] = [old, new].map(|text| text.lines().map(Line::new).collect::<Vec<_>>());
    let [old_keys, new_keys] = [&old, &new].map(|lines| lines.iter().map(|line| line.masked).collect::<Vec<_>>());
    let mut matched = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        if let DiffOp::Equal { .. } = step {
            matched.extend(step.old_range().zip(step.new_range()));
        }
    }
    // Definitions first, as a phi or a branch may use a value before it is defined.
    let mut renumbering = Renumbering::default();
    matched.retain(|&(o, n)| renumbering.agrees(&old[o], &new[n], old[o].defines));
    matched.retain(|&(o, n)| renumbering.agrees(&old[o], &new[n], usize::MAX));

    let (mut lines, mut next_old, mut next_new) = (Vec::new(), 0, 0);
    for (o, n) in matched.into_iter().chain([(old.len(), new.len())]) {
        lines.extend(old.iter().take(o).skip(next_old).map(|line| ('-', line.text)));
        lines.extend(new.iter().take(n).skip(next_new).map(|line| ('+', line.text)));
        lines.extend(new.get(n).map(|line| (' ', line.text)));
        (next_old, next_new) = (o + 1, n + 1);
    }
    lines
}

impl Diff {
    /// None if the texts differ in nothing but numbering.
    pub(crate) fn new(old: &str, new: &str, is_whole: bool) -> Option<Self> {
        if old == new {
            return None;
        }
        let lines = signed_lines(old, new);
        let count = |wanted| lines.iter().filter(|&&(sign, _)| sign == wanted).count();
        let (added, removed) = (count('+'), count('-'));
        if added + removed == 0 {
            return None;
        }
        let (mut text, mut skipped, mut lines_left_out) = (String::new(), 0, 0);
        for (at, &(sign, line)) in lines.iter().enumerate() {
            let nearby = &lines[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)];
            if nearby.iter().all(|&(sign, _)| sign == ' ') {
                skipped += 1;
            } else if text.len() >= bounds::DIFF && !is_whole {
                lines_left_out += 1;
            } else {
                if skipped > 0 {
                    text += &format!("@{}\n", std::mem::take(&mut skipped));
                }
                text.push(sign);
                text += &if is_whole { line.to_owned() } else { shortened(line) };
                text.push('\n');
            }
        }
        Some(Self { added, removed, text, lines_left_out })
    }
}
