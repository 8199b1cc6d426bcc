//! The text of a pipeline: `name<options>(inner,…),…`.

use std::fmt;
use std::ops::Range;

use crate::{Error, Result};

/// How deeply groups may nest in a pipeline.
pub const MAX_NESTING: usize = 64;

#[derive(Debug)]
pub(crate) struct Element<'a> {
    pub(crate) name: &'a str,
    pub(crate) name_span: Range<usize>,
    /// What is between the angle brackets, and where.
    pub(crate) options: Option<(&'a str, Range<usize>)>,
    pub(crate) inner: Option<Vec<Element<'a>>>,
}

impl Element<'_> {
    /// The name with its options.
    pub(crate) fn head(&self) -> String {
        self.options.as_ref().map_or_else(|| self.name.to_owned(), |(options, _)| format!("{}<{options}>", self.name))
    }

    pub(crate) fn options_span(&self) -> Range<usize> {
        self.options.as_ref().map_or(self.name_span.end..self.name_span.end, |(_, span)| span.clone())
    }
}

impl fmt::Display for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.head())?;
        self.inner.iter().try_for_each(|inner| write!(f, "({})", print(inner)))
    }
}

pub(crate) fn print(elements: &[Element<'_>]) -> String {
    elements.iter().map(Element::to_string).collect::<Vec<_>>().join(",")
}

pub(crate) fn parse(text: &str) -> Result<Vec<Element<'_>>> {
    let mut parser = Parser { text, at: 0 };
    let elements = parser.list(0)?;
    match parser.peek() {
        None => Ok(elements),
        Some(')') => Err(parser.error_at(parser.at, "this `)` closes nothing")),
        Some(_) => Err(parser.error_at(parser.at, "expected `,` between passes")),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    /// The next character that is no space.
    fn peek(&mut self) -> Option<char> {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest.chars().next()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn error_at(&self, at: usize, message: impl fmt::Display) -> Error {
        let width = self.text[at..].chars().next().map_or(0, char::len_utf8);
        Error::in_pipeline(self.text, at..at + width, message)
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Element<'a>>> {
        if matches!(self.peek(), None | Some(')')) {
            return Ok(Vec::new());
        }
        let mut elements = vec![self.element(depth)?];
        while self.eat(',') {
            elements.push(self.element(depth)?);
        }
        Ok(elements)
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>> {
        self.peek();
        let rest = &self.text[self.at..];
        let name = &rest[..rest.find(|c: char| c.is_whitespace() || ",()<>".contains(c)).unwrap_or(rest.len())];
        if name.is_empty() {
            return Err(self.error_at(self.at, "expected the name of a pass"));
        }
        let name_span = self.at..self.at + name.len();
        self.at = name_span.end;
        let options = if self.eat('<') { Some(self.options()?) } else { None };
        let inner = if self.eat('(') { Some(self.group(depth + 1)?) } else { None };
        Ok(Element { name, name_span, options, inner })
    }

    /// Up to the matching `>`: LLVM nests them, as in `require<print<x>>`, and has two in `print<stack-lifetime><may>`.
    fn options(&mut self) -> Result<(&'a str, Range<usize>)> {
        let start = self.at;
        let mut open = 1_usize;
        for (offset, c) in self.text[start..].char_indices() {
            open = open + usize::from(c == '<') - usize::from(c == '>');
            if open == 0 && !self.text[start + offset + 1..].starts_with('<') {
                self.at = start + offset + 1;
                return Ok((&self.text[start..start + offset], start..start + offset));
            }
        }
        Err(self.error_at(start - 1, "this `<` is never closed"))
    }

    fn group(&mut self, depth: usize) -> Result<Vec<Element<'a>>> {
        let opening = self.at - 1;
        if depth > MAX_NESTING {
            return Err(self.error_at(opening, format!("the pipeline nests more than {MAX_NESTING} deep")));
        }
        let inner = self.list(depth)?;
        match self.peek() {
            _ if self.eat(')') => Ok(inner),
            None => Err(self.error_at(opening, "this `(` is never closed")),
            Some(_) => Err(self.error_at(self.at, "expected `,` or `)`")),
        }
    }
}
