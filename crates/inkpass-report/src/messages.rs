//! Errors, warnings and remarks, each sort with room of its own so that remarks cannot crowd out a warning.

use inkpass::{Diagnostic, RemarkKind, Severity};
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Spent, shortened};
use crate::timeline::PassId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sort {
    Error,
    Warning,
    Note,
    Missed,
    Analysis,
    Passed,
}

pub(crate) const SORTS: [Sort; 6] =
    [Sort::Error, Sort::Warning, Sort::Note, Sort::Missed, Sort::Analysis, Sort::Passed];

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Message {
    pub(crate) sort: Sort,
    pub(crate) text: String,
    pub(crate) detail: Option<String>,
    pub(crate) help: Vec<String>,
    pub(crate) pass: Option<PassId>,
    pub(crate) function: Option<String>,
    /// The file, the line and the column.
    pub(crate) source: Option<(String, u32, u32)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Messages {
    pub(crate) list: Vec<Message>,
    /// How many there were of each sort, with those that were not kept.
    pub(crate) counts: [usize; SORTS.len()],
    #[serde(skip)]
    spent: [Spent; SORTS.len()],
}

impl Message {
    pub(crate) fn of(diagnostic: &Diagnostic, pass: Option<PassId>, is_whole: bool) -> Self {
        let sort = match (diagnostic.severity, diagnostic.remark) {
            (Severity::Error, _) => Sort::Error,
            (Severity::Warning, _) => Sort::Warning,
            (Severity::Note, _) => Sort::Note,
            (Severity::Remark, Some(RemarkKind::Missed)) => Sort::Missed,
            (Severity::Remark, Some(RemarkKind::Passed)) => Sort::Passed,
            (Severity::Remark, _) => Sort::Analysis,
        };
        let text = |text: &String| if is_whole { text.clone() } else { shortened(text) };
        Self {
            sort,
            text: text(&diagnostic.message),
            detail: diagnostic.detail.as_ref().map(text),
            help: diagnostic.help.iter().map(text).collect(),
            pass,
            function: diagnostic.function.as_ref().map(text),
            source: diagnostic.source.as_ref().map(|at| (text(&at.file), at.line, at.column)),
        }
    }
}

impl Messages {
    pub(crate) fn add(&mut self, message: Message, is_chosen: bool) {
        let bytes = size_of::<Message>() + message.text.len() + message.function.as_ref().map_or(0, String::len);
        self.counts[message.sort as usize] += 1;
        if is_chosen || self.spent[message.sort as usize].take(bytes, bounds::MESSAGES) {
            self.list.push(message);
        }
    }
}
