//! Diagnostics on standard error.

use std::io::Write;

use anstream::{AutoStream, ColorChoice};
use inkpass::{CallStackLevel, Diagnostic, Severity};

use crate::flags::{ErrorFormat, Flags};

/// How to print. Decided once, as a worker's standard error may not be the user's.
#[derive(Clone, Copy)]
pub(crate) struct Console {
    pub(crate) json: bool,
    colour: bool,
    level: CallStackLevel,
}

impl Console {
    /// For errors in the command line itself.
    pub(crate) fn before_parsing() -> Self {
        let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let json = words.join("=").contains("-error-format=json");
        Self {
            json,
            colour: AutoStream::choice(&std::io::stderr()) != ColorChoice::Never,
            level: CallStackLevel::default(),
        }
    }

    pub(crate) fn new(flags: &Flags) -> Self {
        Self { json: flags.error_format == ErrorFormat::Json, level: flags.call_stack_level, ..Self::before_parsing() }
    }

    pub(crate) fn print(self, diagnostic: &Diagnostic) {
        let shown = diagnostic.trimmed(self.level);
        let text = match (&diagnostic.source, diagnostic.severity) {
            _ if self.json => serde_json::to_string(&shown).unwrap_or_default(),
            // Remarks come by the thousand, and people's tests match opt's one line.
            (Some(at), Severity::Remark) => format!("remark: {}:{}:{}: {}", at.file, at.line, at.column, shown.message),
            (None, Severity::Remark) => format!("remark: <unknown>:0:0: {}", shown.message),
            _ => shown.render(self.colour),
        };
        write_error_stream(format!("{text}\n").as_bytes());
    }
}

/// If standard error is closed there is nobody to tell, and the work should go on.
pub(crate) fn write_error_stream(bytes: &[u8]) {
    drop(std::io::stderr().write_all(bytes));
}
