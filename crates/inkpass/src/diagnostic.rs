//! Errors, warnings and remarks as data, and as text for people.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use inkpass_llvm::messages::{self, Message, RemarkKind};
use serde::{Deserialize, Serialize};

use crate::ir::{Location, Value};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The run failed.
    Error,
    /// The result may not be what the user wants.
    Warning,
    /// What an optimization did, or could not do.
    Remark,
    /// More about the diagnostic before it.
    Note,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A pipeline, an option, a flag or a registration is wrong.
    Usage,
    /// An input is missing, or is not IR that LLVM can read.
    Input,
    /// An input fails verification.
    InvalidIr,
    /// A pass left IR that fails verification.
    BrokenIr,
    /// A pass returned an error.
    Pass,
    /// Rust code panicked.
    Panic,
    /// LLVM reported an error.
    Llvm,
    /// The target or processor does not fit the module or this build.
    Target,
    /// An output could not be written.
    Output,
    /// A worker process died.
    Crash,
    /// A worker process ran out of time.
    Timeout,
    /// A worker process ran out of memory.
    OutOfMemory,
    /// An image would need a function or variable that nothing defines.
    Unresolved,
    /// A function does something that it could not do before a pass, or in the module that it is compared with.
    Miscompile,
    /// The command that was to run some of the work elsewhere brought no result.
    Launcher,
}

/// How much a message says about where it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallStackLevel {
    /// Level 0: the message alone.
    Message,
    /// Level 1: also the input, the nesting of passes, the function and the source line.
    #[default]
    Context,
    /// Level 2: also the native backtrace of the thread that failed.
    Backtrace,
}

/// A line of the program that the IR was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    /// The file, as the compiler was given it.
    pub file: String,
    /// The line, counted from 1; 0 if unknown.
    pub line: u32,
    /// The column, counted from 1; 0 if unknown.
    pub column: u32,
}

/// A marked piece of text that the user wrote: a pipeline, or a line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snippet {
    /// The file that the text is from, if any.
    pub path: Option<String>,
    /// The number of the text's first line.
    pub line: usize,
    /// The text.
    pub text: String,
    /// The bytes of it to point at.
    pub span: Range<usize>,
}

/// One message, with all that is known about where it came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// For an error, what sort.
    pub kind: Option<ErrorKind>,
    /// For a remark, what sort. It is not serialized.
    #[serde(skip)]
    pub remark: Option<RemarkKind>,
    /// What happened, in one sentence.
    pub message: String,
    /// More lines, such as the verifier's report.
    pub detail: Option<String>,
    /// The text that it is about.
    pub snippet: Option<Snippet>,
    /// The name of the module.
    pub input: Option<String>,
    /// The passes that were running, outermost first.
    pub passes: Vec<String>,
    /// The function.
    pub function: Option<String>,
    /// The source line, from debug information.
    pub source: Option<SourceLine>,
    /// What to do about it.
    pub help: Vec<String>,
    /// The native backtrace, at [`CallStackLevel::Backtrace`].
    pub backtrace: Option<String>,
}

impl From<Location> for SourceLine {
    fn from(Location { file, line, column }: Location) -> Self {
        Self { file, line, column }
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Location { file: self.file.clone(), line: self.line, column: self.column }.fmt(f)
    }
}

impl Diagnostic {
    /// A diagnostic with a message and nothing else.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let (kind, detail, snippet, input, passes, function, source, help, backtrace) = Default::default();
        Self {
            severity,
            kind,
            remark: None,
            message: message.into(),
            detail,
            snippet,
            input,
            passes,
            function,
            source,
            help,
            backtrace,
        }
    }

    /// A warning.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// Names the function and source line of an instruction, or of a function.
    pub fn at<'ir>(mut self, place: impl Into<Value<'ir>>) -> Self {
        let place = place.into();
        let instruction = place.as_instruction();
        let function = instruction.map(|it| it.function()).or(place.as_function()).filter(|it| !it.is_erased());
        self.function = function.map(|function| function.name());
        let own_line = instruction.and_then(|it| it.location()).filter(|location| location.line != 0);
        self.source = own_line.or_else(|| function?.location()).map(SourceLine::from);
        self
    }

    /// Adds a line on what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// A copy without what `level` leaves out.
    pub fn trimmed(&self, level: CallStackLevel) -> Self {
        let mut kept = self.clone();
        if level < CallStackLevel::Backtrace {
            kept.backtrace = None;
        }
        if level < CallStackLevel::Context {
            (kept.input, kept.passes, kept.function, kept.source) = Default::default();
        }
        kept
    }

    /// The text for people, with ANSI colours if asked.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Remark => Level::INFO.with_name("remark"),
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(Snippet { path, line, text, span }) = &self.snippet
            && text.get(span.clone()).is_some()
        {
            let source = annotate_snippets::Snippet::source(text).line_start(*line).path(path.as_ref());
            group = group.element(source.annotation(AnnotationKind::Primary.span(span.clone())));
        }
        let nesting = self.passes.iter().cloned().rev().reduce(|inner, outer| format!("{outer}({inner})"));
        let facts = [
            ("detail", self.detail.clone()),
            (
                "input",
                self.input
                    .clone()
                    .filter(|input| self.snippet.as_ref().is_none_or(|it| it.path.as_ref() != Some(input))),
            ),
            ("pass", nesting),
            ("function", self.function.clone()),
            ("source", self.source.as_ref().map(SourceLine::to_string)),
        ];
        let help = self.help.iter().map(|line| ("help", Some(line.clone())));
        for (label, text) in facts.into_iter().chain(help).chain([("backtrace", self.backtrace.clone())]) {
            if let Some(text) = text {
                group = group.element(Level::NOTE.with_name(label).message(printable(text.trim_end())));
            }
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Symbol and file names are the user's text, and must not steer their terminal.
fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// One of LLVM's diagnostics as one of ours.
pub(crate) fn from_message(message: Message) -> Diagnostic {
    let severity = match message.level {
        messages::Level::Error => Severity::Error,
        messages::Level::Warning => Severity::Warning,
        messages::Level::Remark => Severity::Remark,
        messages::Level::Note => Severity::Note,
    };
    Diagnostic {
        kind: (severity == Severity::Error).then_some(ErrorKind::Llvm),
        remark: message.remark,
        passes: message.pass.into_iter().collect(),
        function: message.function,
        source: message.location.map(SourceLine::from),
        ..Diagnostic::new(severity, message.text)
    }
}

/// The candidate that `typed` is most likely a slip for, if any is close: for a "did you mean" in a message.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let longest = typed.len().saturating_mul(2) + 4;
    let scored = candidates.into_iter().filter(|name| name.len() <= longest && typed.len() <= 2 * name.len() + 4);
    let (distance, name) = scored.map(|name| (strsim::damerau_levenshtein(typed, name), name)).min()?;
    (distance <= typed.len().max(name.len()).div_ceil(3)).then_some(name)
}
