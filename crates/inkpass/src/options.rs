//! The options between a pass's angle brackets.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use crate::diagnostic::nearest;
use crate::{Error, Result};

struct Given<'a> {
    key: &'a str,
    value: Option<&'a str>,
    span: Range<usize>,
}

/// An option that a pass asked for.
pub(crate) struct Declared {
    /// The keys that set it.
    keys: Vec<String>,
    /// How to write it, with its default.
    pub(crate) usage: String,
    pub(crate) help: String,
}

/// The options of one use of a pass: `name<flag;no-flag;key=value>`.
///
/// Asking for an option declares it, for `-print-passes` and for error messages. Ask for each one
/// every time, whatever the others are.
pub struct Options<'a> {
    pipeline: &'a str,
    pass: &'a str,
    given: Vec<Given<'a>>,
    pub(crate) declared: Vec<Declared>,
}

impl<'a> Options<'a> {
    /// The options in the bytes `span` of `pipeline`.
    pub(crate) fn parse(pipeline: &'a str, pass: &'a str, span: Range<usize>) -> Self {
        let mut start = span.start;
        let mut given = Vec::new();
        for part in pipeline[span].split(';') {
            let (key, value) = part.split_once('=').map_or((part, None), |(key, value)| (key, Some(value.trim())));
            if !part.trim().is_empty() {
                given.push(Given { key: key.trim(), value, span: start..start + part.len() });
            }
            start += part.len() + 1;
        }
        Self { pipeline, pass, given, declared: Vec::new() }
    }

    fn declare(&mut self, keys: Vec<String>, usage: String, help: String) -> Result<Option<&Given<'a>>> {
        let matching: Vec<_> = self.given.iter().filter(|given| keys.iter().any(|key| key == given.key)).collect();
        let name = keys[0].clone();
        self.declared.push(Declared { keys, usage, help });
        match matching[..] {
            [_, again, ..] => {
                Err(Error::in_pipeline(self.pipeline, again.span.clone(), format!("option `{name}` is given twice")))
            }
            _ => Ok(matching.first().copied()),
        }
    }

    /// The option `name=value`, or `default` if it is not given.
    pub fn value<T>(&mut self, name: &str, default: T, help: &str) -> Result<T>
    where
        T: FromStr<Err: Display> + Display,
    {
        let (pipeline, pass, usage) = (self.pipeline, self.pass, format!("{name}={default}"));
        let Some(given) = self.declare(vec![name.to_owned()], usage.clone(), help.to_owned())? else {
            return Ok(default);
        };
        let fail =
            |message| Error::in_pipeline(pipeline, given.span.clone(), message).help(format!("`{usage}`: {help}"));
        let text = given.value.ok_or_else(|| fail(format!("option `{name}` of `{pass}` needs a value")))?;
        text.parse().map_err(|cause| fail(format!("`{text}` is no value for option `{name}` of `{pass}`: {cause}")))
    }

    /// An option that `name` turns on and `no-name` turns off.
    pub fn flag(&mut self, name: &str, default: bool, help: &str) -> Result<bool> {
        let (pipeline, negated) = (self.pipeline, format!("no-{name}"));
        let help = format!("{help} ({} by default)", if default { "on" } else { "off" });
        match self.declare(vec![name.to_owned(), negated.clone()], format!("{name}, {negated}"), help)? {
            None => Ok(default),
            Some(Given { key, value: None, .. }) => Ok(*key == name),
            Some(Given { span, .. }) => {
                Err(Error::in_pipeline(pipeline, span.clone(), format!("option `{name}` takes no value"))
                    .help(format!("write `{name}` or `{negated}`")))
            }
        }
    }

    /// Fails on the first option that the pass did not ask for.
    pub(crate) fn finish(self) -> Result<()> {
        let keys = || self.declared.iter().flat_map(|option| &option.keys).map(String::as_str);
        let Some(unknown) = self.given.iter().find(|given| keys().all(|key| key != given.key)) else { return Ok(()) };
        let message = format!("`{}` has no option `{}`", self.pass, unknown.key);
        Err(Error::in_pipeline(self.pipeline, unknown.span.clone(), message).help(match nearest(unknown.key, keys()) {
            Some(key) => format!("did you mean `{key}`?"),
            None if self.declared.is_empty() => "it takes no options".to_owned(),
            None => format!("its options are: {}", keys().collect::<Vec<_>>().join(", ")),
        }))
    }
}
