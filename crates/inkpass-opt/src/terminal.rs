//! Diagnostics, counters and progress on standard error.

use std::io::Write;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use inkpass::{CallStackLevel, Diagnostic, Outcome, Severity, Validation};
use inkpass_driver::{Console, Ending, Job, Setting, standard_error};

use crate::command_line::CommandLine;
use crate::flags::Flags;

/// How to print. Decided in the parent, as a worker's standard error may not be the user's.
pub(crate) struct Terminal {
    json: bool,
    colour: bool,
    level: CallStackLevel,
    shows_counters: bool,
    shows_validation: bool,
    is_verbose: bool,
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
            shows_validation: false,
            is_verbose: false,
            bar: None,
        }
    }

    pub(crate) fn follow(&mut self, flags: &Flags) {
        (self.level, self.shows_counters) = (flags.call_stack_level, flags.stats);
        self.shows_validation = flags.validate.is_some() || flags.validate_against.is_some();
        self.is_verbose = flags.verbose;
    }

    pub(crate) fn report(&mut self, diagnostic: &Diagnostic) {
        self.print(self.render(diagnostic).as_bytes());
    }

    /// The last line of a run that validates: the counts of all its jobs.
    pub(crate) fn report_validation(&mut self, jobs: &[Job], endings: &[Ending]) {
        if !self.shows_validation {
            return;
        }
        let mut total = Validation::default();
        for (job, ending) in jobs.iter().zip(endings) {
            if self.is_verbose {
                self.report_unchecked(job, &ending.validation, jobs.len() > 1);
            }
            total.append(ending.validation.clone());
        }
        let line = if self.json {
            // With the fields of every other line, for a reader that expects them.
            let mut object = serde_json::json!(Diagnostic::new(Severity::Note, total.to_string()));
            object["checked"] = total.checked.into();
            object["not_checked"] = total.unchecked.len().into();
            object["differ"] = total.differ.into();
            object.to_string()
        } else {
            total.to_string()
        };
        self.print((line + "\n").as_bytes());
    }

    /// They come by the hundred, so each takes one line.
    fn report_unchecked(&mut self, job: &Job, validation: &Validation, is_batch: bool) {
        let input = job.input.name().display().to_string();
        for unchecked in &validation.unchecked {
            let message = if is_batch { format!("in `{input}`, {unchecked}") } else { unchecked.to_string() };
            let mut note = Diagnostic::new(Severity::Note, message);
            if self.json {
                (note.input, note.function) = (Some(input.clone()), Some(unchecked.function.clone()));
                note.passes.extend(unchecked.pass.clone());
            }
            self.report(&note);
        }
    }

    fn show_progress(&mut self, ended: usize, total: usize, what: &'static str) {
        if self.json || total == 1 {
            return;
        }
        // It draws only on a terminal, and with no steady tick it starts no thread.
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(total as u64).with_style(style).with_message(what)
        });
        bar.set_position(ended as u64);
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
        self.show_progress(ended, total, "modules");
    }

    fn unit_progress(&mut self, ended: usize, total: usize) {
        self.show_progress(ended, total, "units");
    }
}
