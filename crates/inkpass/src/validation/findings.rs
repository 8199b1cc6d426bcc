//! The executor's verdicts, as counts and errors.

use inkpass_exec::{Check, Difference, Verdict};

use super::tally::{Unchecked, Validation};
use crate::{Diagnostic, Error, ErrorKind, SourceLine};

/// What came of one pass, or of comparing two modules.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) validation: Validation,
    /// One for each function that differs.
    pub(crate) errors: Vec<Diagnostic>,
}

impl Findings {
    pub(super) fn of(checks: Vec<Check>, pass: Option<&str>) -> Self {
        let mut findings = Self::default();
        for Check { function, verdict, .. } in checks {
            match verdict {
                Verdict::Same => findings.validation.checked += 1,
                Verdict::Differs(difference) => {
                    findings.validation.checked += 1;
                    findings.validation.differ += 1;
                    findings.errors.push(miscompile(pass, function, *difference));
                }
                Verdict::NotChecked(reason) => findings.skip(pass, function, reason),
                other => findings.skip(pass, function, format!("{other:?}")),
            }
        }
        findings
    }

    pub(super) fn skip(&mut self, pass: Option<&str>, function: String, reason: impl Into<String>) {
        self.validation.unchecked.push(Unchecked { pass: pass.map(str::to_owned), function, reason: reason.into() });
    }
}

fn miscompile(pass: Option<&str>, function: String, difference: Difference) -> Diagnostic {
    let Difference { entry, location, arguments, launch, memory, before, after, .. } = difference;
    let message = match pass {
        Some(pass) => format!("pass `{pass}` changed what `{function}` does"),
        None => format!("`{function}` does not do what it did"),
    };
    let mut lines = vec![format!("call:   {entry}({})", arguments.join(", "))];
    lines.extend(launch.map(|launch| format!("launch: {launch}")));
    lines.extend(memory.iter().map(|line| format!("where:  {line}")));
    lines.extend([format!("before: {before}"), format!("after:  {after}")]);
    Diagnostic {
        detail: Some(lines.join("\n")),
        function: Some(function),
        source: location.map(SourceLine::from),
        ..Error::of_kind(ErrorKind::Miscompile, message).diagnostic().clone()
    }
}
