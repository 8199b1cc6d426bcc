//! The one error type.

use std::fmt;
use std::ops::Range;

use crate::call_stack::backtrace_if_wanted;
use crate::edit::EditError;
use crate::ir::Value;
use crate::{Diagnostic, ErrorKind, Severity, Snippet, Validation};

/// The result of a pass, and of everything else here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with where it happened. It prints as the whole message, through `Debug` too.
#[derive(Clone, thiserror::Error)]
#[error("{}", self.errors().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Error {
    first: Box<Diagnostic>,
    others: Vec<Diagnostic>,
    validation: Option<Box<Validation>>,
}

impl Error {
    /// An error for a pass to return.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Pass, message)
    }

    /// An error of any kind.
    pub fn of_kind(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let diagnostic = Diagnostic::new(Severity::Error, message.to_string());
        Self::from(Diagnostic { kind: Some(kind), backtrace: backtrace_if_wanted(), ..diagnostic })
    }

    /// An error about the bytes `span` of the pipeline `text`.
    pub(crate) fn in_pipeline(text: &str, span: Range<usize>, message: impl fmt::Display) -> Self {
        let snippet = Some(Snippet { path: None, line: 1, text: text.to_owned(), span });
        Self::of_kind(ErrorKind::Usage, message).map(|diagnostic| Diagnostic { snippet, ..diagnostic })
    }

    /// Names the function and source line of an instruction, or of a function.
    pub fn at<'ir>(self, place: impl Into<Value<'ir>>) -> Self {
        self.map(|diagnostic| diagnostic.at(place))
    }

    /// Adds a line on what to do.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.map(|diagnostic| diagnostic.help(help))
    }

    pub(crate) fn map(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        *self.first = change(*self.first);
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.first.kind.unwrap_or(ErrorKind::Pass)
    }

    /// The first error, as data.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.first
    }

    /// The first error, to add to.
    pub fn diagnostic_mut(&mut self) -> &mut Diagnostic {
        &mut self.first
    }

    /// All else that the failed run reported: warnings, remarks and further errors, in order.
    pub fn others(&self) -> &[Diagnostic] {
        &self.others
    }

    /// What had been validated by the time that the run failed.
    pub fn validation(&self) -> &Validation {
        self.validation.as_deref().unwrap_or(Validation::NONE)
    }

    pub(crate) fn with_validation(self, validation: Validation) -> Self {
        Self { validation: Some(Box::new(validation)), ..self }
    }

    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        [&*self.first].into_iter().chain(self.others.iter().filter(|other| other.severity == Severity::Error))
    }

    /// Fails with the first error among `diagnostics`, if there is one, keeping all the rest. Otherwise returns them.
    pub fn check(mut diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
        match diagnostics.iter().position(|diagnostic| diagnostic.severity == Severity::Error) {
            Some(index) => {
                Err(Self { first: Box::new(diagnostics.remove(index)), others: diagnostics, validation: None })
            }
            None => Ok(diagnostics),
        }
    }

    pub(crate) fn with_others(mut self, others: Vec<Diagnostic>) -> Self {
        self.others.extend(others);
        self
    }

    pub(crate) fn into_diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        [*self.first].into_iter().chain(self.others)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        let kind = diagnostic.kind.or(Some(ErrorKind::Pass));
        Self {
            first: Box::new(Diagnostic { severity: Severity::Error, kind, ..diagnostic }),
            others: Vec::new(),
            validation: None,
        }
    }
}

/// The error names the line of Rust that has the `?`.
impl From<EditError> for Error {
    #[track_caller]
    fn from(refusal: EditError) -> Self {
        let detail = Some(format!("asked for at {}", std::panic::Location::caller()));
        Self::new(refusal).map(|diagnostic| Diagnostic { detail, ..diagnostic })
    }
}
