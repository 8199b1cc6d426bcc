//! What a worker is doing, kept in memory that its parent can read however it dies.

use std::sync::atomic::Ordering::Relaxed;

use inkpass::internal::llvm::process::Recorder;
use inkpass::{Diagnostic, Observer, PassEvent, Severity, SourceLine};

// The trail is the phase, then a record for each running pass: its name, function, file and line.
const RECORD: &str = "\u{1e}";
const FIELD: &str = "\u{1f}";

pub(crate) const READING: &str = "reading the input";
pub(crate) const RUNNING_PASSES: &str = "running passes";
pub(crate) const GENERATING_CODE: &str = "generating code";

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

    /// `phase` completes "while …".
    pub(crate) fn enter(&mut self, phase: &str) {
        self.recorder.activity.truncate(0);
        self.recorder.activity.push(phase.as_bytes());
    }
}

impl Observer for Trail {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let activity = &self.recorder.activity;
        if !self.has_failed && !pass.is_group() {
            self.recorder.passes_started.fetch_add(1, Relaxed);
        }
        self.starts.push(activity.size());
        activity.push(RECORD.as_bytes());
        activity.push(pass.name().as_bytes());
        if let [function] = pass.functions() {
            let (file, line) = function.location().map(|at| (at.file, at.line)).unwrap_or_default();
            for field in [function.name(), file, line.to_string()] {
                activity.push(FIELD.as_bytes());
                activity.push(field.as_bytes());
            }
        }
    }

    fn after_pass(&mut self, _: &PassEvent<'_>, _: bool) {
        self.starts.pop().into_iter().for_each(|start| self.recorder.activity.truncate(start));
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.has_failed |= diagnostic.severity == Severity::Error;
    }
}

/// Adds the running passes to `diagnostic`, and returns the phase.
pub(crate) fn read(recorder: &Recorder, diagnostic: &mut Diagnostic) -> String {
    let text = recorder.activity.text();
    let mut records = text.split(RECORD);
    let phase = records.next().unwrap_or_default().to_owned();
    for record in records {
        let mut fields = record.split(FIELD).map(str::to_owned);
        diagnostic.passes.extend(fields.next());
        diagnostic.function = fields.next();
        let (file, line) =
            (fields.next().filter(|file| !file.is_empty()), fields.next().and_then(|line| line.parse().ok()));
        diagnostic.source = file.zip(line).map(|(file, line)| SourceLine { file, line, column: 0 });
    }
    phase
}
