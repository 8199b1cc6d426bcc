//! The page: a fixed skeleton, style and script, and the run as JSON.
//!
//! Nothing from the module is written as markup. It reaches the page only as JSON, and the script puts it only in
//! text nodes.

use serde::Serialize;

use super::calls::CallTrees;
use super::messages::Messages;
use super::timeline::{Pass, PassId};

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
pub(super) struct Page {
    pub(super) input: String,
    pub(super) pipeline: String,
    pub(super) triple: String,
    pub(super) first_size: usize,
    pub(super) passes: Vec<Pass>,
    pub(super) top: Vec<PassId>,
    pub(super) passes_left_out: usize,
    pub(super) calls: Vec<CallTrees>,
    pub(super) messages: Messages,
}

impl Page {
    pub(super) fn to_html(&self) -> String {
        // The run goes in last, so that no placeholder is looked for in it.
        SKELETON.replacen("{style}", STYLE, 1).replacen("{script}", SCRIPT, 1).replacen("{run}", &to_json(self), 1)
    }
}

/// JSON that can stand in a `script` element, where only `<` can begin anything but text.
pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}
