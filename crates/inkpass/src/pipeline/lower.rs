//! Checks a parsed pipeline, makes its Rust passes, and rewrites it for LLVM's parser.
//!
//! In the result each Rust pass and each `fixpoint` is a placeholder, an index into a table.

use std::sync::Arc;

use super::catalog::{self, Prober, level_name};
use super::syntax::{self, Element};
use crate::diagnostic::nearest;
use crate::pass::AnyPass;
use crate::registry::Definition;
use crate::verify::Verify;
use crate::{Error, Level, Options, Registry, Result};

/// No registered name can hold a `#`.
const PLACEHOLDER: &str = "inkpass#";

/// LLVM ends the process if these run without MemorySSA.
pub(super) const NEED_MEMORY_SSA: [&str; 2] = ["licm", "lnicm"];

/// LLVM ends the process if these change a loop that has MemorySSA.
const BREAK_MEMORY_SSA: [&str; 6] = [
    "loop-bound-split",
    "loop-idiom-vectorize",
    "loop-interchange",
    "loop-unroll-and-jam",
    "loop-unroll-full",
    "loop-versioning-licm",
];

#[derive(Clone)]
pub(crate) enum Entry {
    /// `shares_manager` is for a loop pass: whether LLVM's passes may run in the same loop manager.
    Pass {
        name: String,
        text: String,
        pass: AnyPass,
        shares_manager: bool,
    },
    Fixpoint {
        rounds: u32,
        body: String,
        level: Level,
    },
}

/// What the placeholders stand for.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub(crate) entries: Vec<Entry>,
    pub(crate) has_llvm_passes: bool,
    /// Tells this table's placeholders from those of another that serves the same parser.
    pub(crate) tag: String,
}

impl Table {
    pub(crate) fn add(&mut self, entry: Entry) -> String {
        self.entries.push(entry);
        format!("{PLACEHOLDER}{}{}", self.tag, self.entries.len() - 1)
    }

    pub(crate) fn has_rust_passes(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Pass { name, .. } if name != "verify"))
    }

    pub(crate) fn find(&self, element: &str) -> Option<(usize, &Entry)> {
        let index = element.strip_prefix(PLACEHOLDER)?.strip_prefix(&self.tag)?.parse().ok()?;
        Some((index, self.entries.get(index)?))
    }
}

pub(crate) struct Lowering<'a> {
    registry: &'a Registry,
    table: &'a mut Table,
    prober: Prober,
    /// Whether the list of loop passes at hand is that of a `loop-mssa(…)`.
    has_memory_ssa: bool,
    /// Whether it is known to hold only Rust passes.
    is_all_rust: bool,
}

/// `text`, which is a list at `inner`, as one element of a list at `outer`.
fn nest(text: String, inner: Level, outer: Level) -> String {
    match inner {
        _ if inner == outer || text.is_empty() => text,
        Level::Loop => nest(format!("loop({text})"), Level::Function, outer),
        _ => format!("{}({text})", level_name(inner)),
    }
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(registry: &'a Registry, table: &'a mut Table) -> Self {
        Self { registry, table, prober: Prober::default(), has_memory_ssa: false, is_all_rust: false }
    }

    fn are_rust_passes(&self, elements: &[Element<'_>]) -> bool {
        elements.iter().all(|element| matches!(self.registry.get(element.name), Some(Definition::Pass(..))))
    }

    /// Lowers a whole pipeline. As in opt, a list that begins with a function pass runs function by function.
    pub(crate) fn whole(&mut self, text: &str, elements: &[Element<'_>]) -> Result<String> {
        let level = elements.first().map_or(Level::Module, |first| self.own_level(first));
        let needs_memory_ssa = level == Level::Loop && elements.iter().any(|it| NEED_MEMORY_SSA.contains(&it.name));
        if level != Level::Module {
            let before = self.table.entries.len();
            self.has_memory_ssa = needs_memory_ssa;
            self.is_all_rust = self.are_rust_passes(elements);
            match self.list(text, elements, level) {
                Ok(list) if needs_memory_ssa => return Ok(format!("function(loop-mssa({list}))")),
                Ok(list) => return Ok(nest(list, level, Level::Module)),
                // Where opt would refuse a module pass later in the list, we nest each element by itself.
                Err(_) => self.table.entries.truncate(before),
            }
        }
        let list = self.list(text, elements, Level::Module)?;
        Ok(if list.is_empty() { list } else { format!("module({list})") })
    }

    fn own_level(&self, element: &Element<'_>) -> Level {
        match (self.registry.get(element.name), element.name, &element.inner) {
            (Some(Definition::Pass(level, _)), ..) => *level,
            (None, "loop" | "loop-mssa", Some(_)) => Level::Function,
            (None, "devirt", Some(_)) => Level::Cgscc,
            (None, name, None) if name != "verify" => self.prober.own_level(&element.head()),
            _ => Level::Module,
        }
    }

    /// Lowers `elements`, which were parsed from `text`, as a list at `level`.
    pub(crate) fn list(&mut self, text: &str, elements: &[Element<'_>], level: Level) -> Result<String> {
        let lowered: Result<Vec<_>> = elements.iter().map(|element| self.element(text, element, level)).collect();
        Ok(lowered?.into_iter().filter(|element| !element.is_empty()).collect::<Vec<_>>().join(","))
    }

    fn element(&mut self, text: &str, element: &Element<'_>, level: Level) -> Result<String> {
        let mut options = Options::parse(text, element.name, element.options_span());
        match (self.registry.get(element.name), &element.inner) {
            (Some(_), Some(_)) => Err(error(text, element, format!("`{}` cannot hold other passes", element.name))),
            (Some(Definition::Pass(own, make)), None) => {
                require_fit(text, element, *own, level)?;
                let made = crate::panic::catch_panic(|| make(&mut options)).map_err(|cause| {
                    match &cause.diagnostic().snippet {
                        Some(_) => cause,
                        None => error(text, element, &cause.diagnostic().message),
                    }
                })?;
                options.finish()?;
                Ok(nest(self.add_pass(element, made, level), *own, level))
            }
            (Some(Definition::Pipeline(body)), None) => {
                options.finish()?;
                self.list(body, &syntax::parse(body)?, level).map_err(|cause| {
                    let message = format!("`{}` cannot run here: {}", element.name, cause.diagnostic().message);
                    error(text, element, message).help(format!("it stands for `{body}`"))
                })
            }
            (None, Some(inner)) if element.name == "fixpoint" => {
                let rounds =
                    options.value("max", std::num::NonZeroU32::MIN.saturating_add(9), "the most rounds to run")?.get();
                options.finish()?;
                let own = if level == Level::Module { Level::Module } else { Level::Function };
                require_fit(text, element, own, level)?;
                let body = self.list(text, inner, own)?;
                if body.is_empty() {
                    return Ok(body);
                }
                // LLVM would infer a level from the body's first name.
                let body = if own == Level::Module { format!("module({body})") } else { format!("function({body})") };
                Ok(nest(self.table.add(Entry::Fixpoint { rounds, body, level: own }), own, level))
            }
            (None, Some(inner)) => self.group(text, element, inner, level),
            // LLVM's own `verify` ends the process when it finds something.
            (None, None) if element.head() == "verify" && level != Level::Loop => {
                let (own, pass) = match level {
                    Level::Module => (level, AnyPass::Module(Arc::new(Verify))),
                    _ => (Level::Function, AnyPass::Function(Arc::new(Verify))),
                };
                Ok(nest(self.add_pass(element, pass, level), own, level))
            }
            (None, None) => self.llvm_pass(text, element, level),
        }
    }

    fn add_pass(&mut self, element: &Element<'_>, pass: AnyPass, list: Level) -> String {
        let shares_manager = list == Level::Loop && !self.is_all_rust;
        self.table.add(Entry::Pass { name: element.name.to_owned(), text: element.head(), pass, shares_manager })
    }

    fn group(&mut self, text: &str, element: &Element<'_>, inner: &[Element<'_>], level: Level) -> Result<String> {
        // The level of the list that the group stands in, and of the one that it holds.
        let (own, holds) = match element.name {
            "module" => (Level::Module, Level::Module),
            "cgscc" => (level.min(Level::Cgscc), Level::Cgscc),
            "devirt" => (Level::Cgscc, Level::Cgscc),
            "function" => (level.min(Level::Function), Level::Function),
            "loop" => (level.max(Level::Function), Level::Loop),
            "loop-mssa" => (Level::Function, Level::Loop),
            _ => (level, level),
        };
        require_fit(text, element, own, level)?;
        let head = element.head();
        if self.prober.accepts(own, &format!("{head}(no-op-{})", level_name(holds))).is_err() {
            return Err(match catalog::names().any(|name| name == element.name) {
                true if element.options.is_some()
                    && matches!(element.name, "module" | "cgscc" | "function" | "loop" | "loop-mssa" | "devirt") =>
                {
                    Error::in_pipeline(text, element.options_span(), format!("LLVM has no `{head}`"))
                }
                true if element.name == "devirt" => {
                    error(text, element, "`devirt` needs a count, as in `devirt<4>(…)`")
                }
                true => error(text, element, format!("`{head}` cannot hold other passes")),
                false => self.unknown(text, element),
            });
        }
        if level != Level::Loop {
            self.has_memory_ssa = element.name == "loop-mssa";
            self.is_all_rust = self.are_rust_passes(inner);
        }
        let list = self.list(text, inner, holds)?;
        Ok(if list.is_empty() { list } else { nest(format!("{head}({list})"), own, level) })
    }

    fn llvm_pass(&mut self, text: &str, element: &Element<'_>, level: Level) -> Result<String> {
        let head = element.head();
        self.table.has_llvm_passes = true;
        if let Some((options, span)) = element.options.as_ref().filter(|(options, _)| options.contains([',', '(', ')']))
        {
            let message = format!("LLVM cannot read the options `{options}`");
            return Err(Error::in_pipeline(text, span.clone(), message).help("separate options with `;`"));
        }
        let Err(cause) = self.prober.accepts(level, &head) else {
            return self.without_fatal_errors(text, element, level);
        };
        if self.prober.accepts(Level::Module, &head).is_ok() {
            require_fit(text, element, self.prober.own_level(&head), level)?;
        }
        if self.prober.accepts(Level::Module, &format!("{head}(no-op-loop)")).is_ok() || head.starts_with("fixpoint") {
            return Err(
                error(text, element, format!("`{head}` needs passes to run")).help(format!("write `{head}(…)`"))
            );
        }
        if !cause.starts_with("unknown") || catalog::names().any(|name| name == element.name) {
            let span = element.options.as_ref().map_or(element.name_span.clone(), |(_, span)| span.clone());
            let cause = if cause.starts_with("unknown") { format!("LLVM has no `{head}`") } else { cause };
            let mut failure = Error::in_pipeline(text, span, cause.trim_end());
            let usage = catalog::listing()
                .lines()
                .map(str::trim)
                .filter(|line| line.starts_with(&format!("{}<", element.name)));
            let known: Vec<_> =
                usage.flat_map(|line| line[element.name.len() + 1..].trim_end_matches('>').split(';')).collect();
            let given =
                element.options.iter().flat_map(|(options, _)| options.split(';')).find(|it| !known.contains(it));
            if let Some(option) = given.and_then(|given| nearest(given, known.iter().copied())) {
                failure = failure.help(format!("did you mean `{option}`?"));
            }
            return Err(failure);
        }
        Err(self.unknown(text, element))
    }

    /// One of LLVM's passes, in a form and a place where it does not end the process.
    fn without_fatal_errors(&self, text: &str, element: &Element<'_>, level: Level) -> Result<String> {
        let (name, head) = (element.name, element.head());
        let (needs, breaks) = (NEED_MEMORY_SSA.contains(&name), BREAK_MEMORY_SSA.contains(&name));
        match level {
            Level::Loop if needs && !self.has_memory_ssa => {
                Err(error(text, element, format!("`{name}` needs MemorySSA")).help("run it inside `loop-mssa(…)`"))
            }
            Level::Loop if breaks && self.has_memory_ssa => {
                Err(error(text, element, format!("`{name}` does not keep MemorySSA up to date"))
                    .help("run it in a `loop(…)` of its own"))
            }
            _ if needs && level != Level::Loop => Ok(nest(format!("loop-mssa({head})"), Level::Function, level)),
            // Named in a pipeline, it is a test of itself: fatal if a second round would find more to do.
            _ if name == "instcombine" && !head.contains("verify-fixpoint") => {
                let options = element.options.as_ref().map_or("", |(options, _)| options);
                Ok(format!("instcombine<no-verify-fixpoint;{options}>"))
            }
            _ => Ok(head),
        }
    }

    fn unknown(&self, text: &str, element: &Element<'_>) -> Error {
        let failure = error(text, element, format!("unknown pass `{}`", element.name));
        let names = self.registry.names().chain(catalog::names().map(|name| -> &str { name }));
        failure.help(match nearest(element.name, names) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "`-print-passes` lists them all".to_owned(),
        })
    }
}

fn error(text: &str, element: &Element<'_>, message: impl std::fmt::Display) -> Error {
    Error::in_pipeline(text, element.name_span.clone(), message)
}

/// Fails if something that runs on `own` stands in a list that runs on less.
fn require_fit(text: &str, element: &Element<'_>, own: Level, list: Level) -> Result<()> {
    if own >= list {
        return Ok(());
    }
    let (name, own, list) = (element.name, level_name(own), level_name(list));
    Err(error(text, element, format!("`{name}` is a {own} pass and cannot run inside `{list}(…)`"))
        .help(format!("close the `{list}(…)` before it, and open another after it")))
}
