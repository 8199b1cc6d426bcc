//! Errors, warnings and remarks, each sort with room of its own so that remarks cannot crowd out a warning.

use inkpass::{Diagnostic, Severity};
use serde::Serialize;

use crate::bounds::{self, Spent, shortened};
use crate::timeline::PassId;

#[derive(Serialize)]
struct Message {
    severity: Severity,
    text: String,
    /// The detail and the help.
    more: Vec<String>,
    pass: Option<PassId>,
    function: Option<String>,
    source: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Messages {
    list: Vec<Message>,
    errors: Sort,
    warnings: Sort,
    rust_remarks: Sort,
    llvm_remarks: Sort,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sort {
    left_out: usize,
    #[serde(skip)]
    spent: Spent,
}

impl Messages {
    pub(crate) fn add(&mut self, diagnostic: &Diagnostic, pass: Option<PassId>, is_from_rust: bool) {
        let (sort, limit) = match diagnostic.severity {
            Severity::Error => (&mut self.errors, bounds::WARNINGS / 4),
            Severity::Warning | Severity::Note => (&mut self.warnings, bounds::WARNINGS / 4 * 3),
            Severity::Remark if is_from_rust => (&mut self.rust_remarks, bounds::RUST_REMARKS),
            Severity::Remark => (&mut self.llvm_remarks, bounds::LLVM_REMARKS),
        };
        let message = || Message {
            severity: diagnostic.severity,
            text: shortened(&diagnostic.message),
            more: diagnostic.detail.iter().chain(&diagnostic.help).map(|text| shortened(text)).collect(),
            pass,
            function: diagnostic.function.as_deref().map(shortened),
            source: diagnostic.source.as_ref().map(|source| shortened(&source.to_string())),
        };
        match (sort.left_out == 0).then(message).filter(|message| sort.spent.take_room(message, limit)) {
            Some(message) => self.list.push(message),
            None => sort.left_out += 1,
        }
    }
}
