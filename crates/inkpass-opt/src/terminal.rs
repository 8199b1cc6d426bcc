//! Diagnostics, counters and progress on standard error.

use std::io::Write;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use inkpass::{CallStackLevel, Diagnostic, Outcome, Severity};
use inkpass_driver::{Console, Setting, standard_error};

use crate::command_line::CommandLine;
use crate::flags::Flags;

/// How to print. Decided in the parent, as a worker's standard error may not be the user's.
pub(crate) struct Terminal {
    json: bool,
    colour: bool,
    level: CallStackLevel,
    shows_counters: bool,
    bar: Option<ProgressBar>,
}

impl Terminal {
    /// A terminal that can report a mistake in `line` itself.
    pub(crate) fn new(line: &CommandLine) -> Self {
        Self {
            json: line.value("error-format").is_some_and(|format| format == "json"),
            colour: AutoStream::choice(&std::io::stderr()) != ColorChoice::Never,
            level: CallStackLevel::default(),
            shows_counters: false,
            bar: None,
        }
    }

    pub(crate) fn follow(&mut self, flags: &Flags) {
        (self.level, self.shows_counters) = (flags.call_stack_level, flags.stats);
    }

    pub(crate) fn report(&mut self, diagnostic: &Diagnostic) {
        self.print(self.render(diagnostic).as_bytes());
    }

    pub(crate) fn clear_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Console for Terminal {
    fn render(&self, diagnostic: &Diagnostic) -> String {
        let shown = diagnostic.trimmed(self.level);
        let text = match (&diagnostic.source, diagnostic.severity) {
            _ if self.json => serde_json::to_string(&shown).unwrap_or_default(),
            // Remarks come by the thousand, and people's tests match opt's one line.
            (Some(at), Severity::Remark) => format!("remark: {}:{}:{}: {}", at.file, at.line, at.column, shown.message),
            (None, Severity::Remark) => format!("remark: <unknown>:0:0: {}", shown.message),
            _ => shown.render(self.colour),
        };
        text + "\n"
    }

    /// In the layout of opt's `-stats`.
    fn render_outcome(&self, outcome: &Outcome) -> String {
        if !self.shows_counters {
            return String::new();
        }
        let rule = format!("==={}===", "-".repeat(73));
        let lines: String =
            outcome.counters().map(|(pass, what, total)| format!("{total:>8} {pass} - {what}\n")).collect();
        format!("{rule}\n{:^79}\n{rule}\n\n{lines}\n", "... Statistics Collected ...")
    }

    fn name_of(&self, setting: Setting) -> &str {
        match setting {
            Setting::Timeout => "--timeout",
            Setting::MemoryLimit => "--memory-limit",
            Setting::Triple => "-mtriple",
            Setting::Cpu => "-mcpu",
            Setting::Features => "-mattr",
            _ => inkpass_driver::PlainConsole.name_of(setting),
        }
    }

    fn print(&mut self, text: &[u8]) {
        // If standard error is closed there is nobody to tell, and the work should go on.
        let write = || drop(standard_error().write_all(text));
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn progress(&mut self, ended: usize, total: usize) {
        if self.json || total == 1 {
            return;
        }
        // It draws only on a terminal, and with no steady tick it starts no thread.
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} modules");
            ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_position(ended as u64);
    }
}
