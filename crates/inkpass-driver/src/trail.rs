//! What a worker is doing, kept in memory that its parent can read however it dies.

use std::sync::atomic::Ordering::Relaxed;

use inkpass::{Diagnostic, Observer, PassEvent, Severity, SourceLine};

use crate::os::Recorder;

// The trail is the phase, then a record for each running pass: its name, function, file and line.
const RECORD: &str = "\u{1e}";
const FIELD: &str = "\u{1f}";

// Each phase completes "while …".
pub(crate) const STARTING: &str = "starting a worker";
pub(crate) const READING: &str = "reading the input";
pub(crate) const READING_OTHER: &str = "reading the module to compare with";
pub(crate) const READING_UNIT: &str = "reading a unit";
pub(crate) const COMPARING: &str = "comparing the two modules";
pub(crate) const LINKING: &str = "reading and linking the libraries";
pub(crate) const RUNNING_PASSES: &str = "running passes";
pub(crate) const VERIFYING: &str = "verifying the result";
pub(crate) const GENERATING_CODE: &str = "generating code";
pub(crate) const DIVIDING: &str = "dividing the module into units";
pub(crate) const LAUNCHING: &str = "waiting for the launcher";
pub(crate) const JOINING: &str = "joining the units";
pub(crate) const WRITING: &str = "writing the output";

pub(crate) struct Trail {
    recorder: &'static Recorder,
    /// Where each running pass's record begins.
    starts: Vec<usize>,
    has_failed: bool,
}

impl Trail {
    pub(crate) fn new(recorder: &'static Recorder) -> Self {
        Self { recorder, starts: Vec::new(), has_failed: false }
    }

    pub(crate) fn enter(&mut self, phase: &str) {
        self.recorder.activity.truncate(0);
        self.recorder.activity.push(&[phase]);
    }
}

impl Observer for Trail {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let activity = &self.recorder.activity;
        if !self.has_failed && !pass.is_group() {
            self.recorder.passes_started.fetch_add(1, Relaxed);
        }
        self.starts.push(activity.size());
        activity.push(&[RECORD, pass.name()]);
        if let [function] = pass.functions() {
            let (file, line) = function.location().map(|at| (at.file, at.line)).unwrap_or_default();
            activity.push(&[FIELD, &function.name(), FIELD, &file, FIELD, &line.to_string()]);
        }
    }

    fn after_pass(&mut self, _: &PassEvent<'_>, _: bool) {
        if let Some(start) = self.starts.pop() {
            self.recorder.activity.truncate(start);
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.has_failed |= diagnostic.severity == Severity::Error;
    }
}

/// Adds the running passes to `diagnostic`, and returns the phase.
pub(crate) fn read(recorder: &Recorder, diagnostic: &mut Diagnostic) -> String {
    let text = recorder.activity.text();
    let mut records = text.split(RECORD);
    // A worker may die before its first phase, or between two.
    let phase = records.next().filter(|phase| !phase.is_empty()).unwrap_or("working").to_owned();
    for record in records {
        let mut fields = record.split(FIELD).map(str::to_owned);
        diagnostic.passes.extend(fields.next());
        diagnostic.function = fields.next();
        let file = fields.next().filter(|file| !file.is_empty());
        let line = fields.next().and_then(|line| line.parse().ok());
        diagnostic.source = file.zip(line).map(|(file, line)| SourceLine { file, line, column: 0 });
    }
    phase
}
