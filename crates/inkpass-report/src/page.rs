//! The page: a fixed skeleton, style and script, and the run as JSON.
//!
//! Nothing from the module is written as markup. It reaches the page only as JSON, and the script puts it only in
//! text nodes.

use std::io::Read;

use serde::Serialize;

use crate::bounds::{self, Spent};
use crate::calls::CallTrees;
use crate::json::to_json;
use crate::messages::Messages;
use crate::timeline::{Pass, PassId};

const SKELETON: &str = include_str!("web/page.html");
const STYLE: &str = include_str!("web/page.css");
const SCRIPT: &str = concat!(
    include_str!("web/common.js"),
    include_str!("web/charts.js"),
    include_str!("web/passes.js"),
    include_str!("web/diffs.js"),
    include_str!("web/calls.js"),
    include_str!("web/messages.js"),
    include_str!("web/main.js"),
);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Page<'a> {
    pub(crate) input: &'a str,
    pub(crate) pipeline: &'a str,
    pub(crate) triple: &'a str,
    pub(crate) first_size: usize,
    pub(crate) passes: Vec<Pass>,
    pub(crate) top: &'a [PassId],
    pub(crate) passes_left_out: usize,
    pub(crate) calls: Vec<&'a CallTrees>,
    pub(crate) messages: &'a Messages,
}

impl Page<'_> {
    pub(crate) fn to_html(&self) -> String {
        // The run goes in last, so that no placeholder is looked for in it.
        SKELETON.replacen("{style}", STYLE, 1).replacen("{script}", SCRIPT, 1).replacen("{run}", &to_json(self), 1)
    }
}

/// Whether `file` begins as a report does.
pub fn is_report(file: impl Read) -> bool {
    const TITLE: &[u8] = b"<title>inkpass report</title>";
    let mut start = Vec::new();
    file.take(1024).read_to_end(&mut start).is_ok()
        && start.starts_with(b"<!doctype html>")
        && start.windows(TITLE.len()).any(|bytes| bytes == TITLE)
}

/// Drops the diffs that do not fit. The passes take turns, so that each keeps its first few.
pub(crate) fn trim_diffs(passes: &mut [Pass]) {
    let mut all: Vec<_> = (passes.iter_mut().enumerate())
        .flat_map(|(id, pass)| {
            std::mem::take(&mut pass.diffs).into_iter().enumerate().map(move |(turn, diff)| (turn, id, diff))
        })
        .collect();
    all.sort_by_key(|&(turn, id, _)| (turn, id));
    let (mut rust, mut llvm) = (Spent::default(), Spent::default());
    for (_, id, diff) in all {
        let pass = &mut passes[id];
        let fits = if pass.is_rust {
            rust.take_room(&diff, bounds::RUST_DIFFS)
        } else {
            llvm.take_room(&diff, bounds::LLVM_DIFFS)
        };
        if fits {
            pass.diffs.push(diff);
        } else {
            pass.diffs_left_out += 1;
        }
    }
}
