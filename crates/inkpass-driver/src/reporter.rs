//! Where a worker's diagnostics go.

use std::fs::File;
use std::io::{self, Write};

use inkpass::{Diagnostic, Error, ErrorKind, Observer, Outcome, PassEvent, Result, Severity, Validation};
use inkpass_report::{Functions, Record, Report};
use serde::{Deserialize, Serialize};

use crate::console::{Console, standard_error};
use crate::task::{Purpose, Stage, Task};
use crate::units::Made;

/// What a worker tells its parent.
#[derive(Serialize, Deserialize)]
pub(crate) enum Sent {
    Error(Box<Diagnostic>),
    /// A warning or a remark of a worker that does only a part of its job.
    Said(Box<Diagnostic>),
    Validated(Validation),
    Made(Box<Made>),
    /// Its part of the job's report.
    Recorded(Box<Record>),
}

/// Prints warnings and remarks, and sends errors and counts to the parent at once, in case a crash follows.
pub(crate) struct Reporter<'a> {
    pub(crate) console: &'a dyn Console,
    /// It is here so that it also hears what reading, code generation and writing say.
    pub(crate) page: Option<Report>,
    input: String,
    to_parent: &'a File,
    has_sent_error: bool,
    remarks_are_for_page: bool,
    is_whole: bool,
    /// A unit's module has not the input's name.
    is_unit: bool,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(task: &Task<'_>, purpose: Purpose<'_>, console: &'a dyn Console, to_parent: &'a File) -> Self {
        let (recipe, input) = (&task.driver.recipe, task.name());
        let wants_page =
            task.job.report.is_some() && purpose == Purpose::Compile && !matches!(task.stage, Stage::Launch(..));
        let page = wants_page.then(|| task.empty_report());
        let remarks_are_for_page = wants_page && recipe.run_options.remarks;
        let (is_whole, is_unit) = (task.is_whole(), matches!(task.stage, Stage::Unit(_)));
        Self { console, page, input, to_parent, has_sent_error: false, remarks_are_for_page, is_whole, is_unit }
    }

    pub(crate) fn report_all(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            self.diagnostic(diagnostic);
        }
    }

    /// Reports the error that ended the work, unless it was heard of as it happened.
    pub(crate) fn report_failure(&mut self, error: &Error) {
        if !self.has_sent_error {
            self.diagnostic(error.diagnostic());
            self.report_all(error.others());
        }
    }

    pub(crate) fn report_outcome(&self, outcome: &Outcome) {
        say(&self.console.render_outcome(outcome));
    }

    /// Gives the parent what the next stage needs.
    pub(crate) fn hand_on(&mut self, made: Made) -> Result<()> {
        self.try_send(&Sent::Made(Box::new(made)))
            .map_err(|cause| Error::of_kind(ErrorKind::Output, format!("cannot write a worker's result: {cause}")))
    }

    /// Gives the parent what this worker's page has, for the worker that writes the job's.
    pub(crate) fn hand_on_page(&mut self) {
        if let Some(page) = self.page.take() {
            self.send(&Sent::Recorded(Box::new(page.into_record())));
        }
    }

    /// Says so if the report was to follow functions that the module never had.
    pub(crate) fn check_followed(&mut self, functions: Option<&Functions>) {
        if let Some(functions) = functions.filter(|_| self.page.as_ref().is_some_and(|page| !page.follows_any())) {
            let warning = Diagnostic::warning(format!("no function matches `{}`", functions.patterns().join("` or `")));
            self.diagnostic(&warning.help("the report lists the names; case matters, unless it begins with `(?i)`"));
        }
    }

    fn try_send(&mut self, message: &Sent) -> io::Result<()> {
        self.to_parent.write_all(&rmp_serde::to_vec_named(message).map_err(io::Error::other)?)
    }

    fn send(&mut self, message: &Sent) {
        // Should this fail, the parent still learns of a failure from the exit status.
        drop(self.try_send(message));
    }
}

/// If standard error is closed there is nobody to tell, and the work should go on.
fn say(text: &str) {
    drop(standard_error().write_all(text.as_bytes()));
}

impl Observer for Reporter<'_> {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        if let Some(page) = &mut self.page {
            page.before_pass(pass);
        }
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        if let Some(page) = &mut self.page {
            page.after_pass(pass, changed);
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        if let Some(page) = &mut self.page {
            page.diagnostic(diagnostic);
        }
        if diagnostic.severity == Severity::Remark && self.remarks_are_for_page {
            return;
        }
        let mut diagnostic = diagnostic.clone();
        if self.is_unit || diagnostic.input.is_none() {
            diagnostic.input = Some(self.input.clone());
        }
        if diagnostic.severity == Severity::Error {
            self.has_sent_error = true;
            self.send(&Sent::Error(Box::new(diagnostic)));
        } else if self.is_whole {
            say(&self.console.render(&diagnostic));
        } else {
            self.send(&Sent::Said(Box::new(diagnostic)));
        }
    }

    fn validated(&mut self, validation: &Validation) {
        self.send(&Sent::Validated(validation.clone()));
    }
}
