//! The page: a fixed skeleton, style and script, and the run as JSON.
//!
//! Nothing from the module is written as markup. It reaches the page only as JSON, and the script puts it only in
//! text nodes.

use std::cmp::Reverse;
use std::io::Read;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::Report;
use crate::bounds::{self, shortened};
use crate::history::{History, Interest, Step};
use crate::messages::{Message, SORTS, Sort};
use crate::names::Dictionary;
use crate::sources::Sources;
use crate::store::{ItemId, Shelf, Store};

const SKELETON: &str = include_str!("web/page.html");
const STYLE: &str = include_str!("web/page.css");
const SCRIPT: &str = concat!(
    include_str!("web/common.js"),
    include_str!("web/run.js"),
    include_str!("web/address.js"),
    include_str!("web/charts.js"),
    include_str!("web/diffs.js"),
    include_str!("web/messages.js"),
    include_str!("web/functions.js"),
    include_str!("web/function.js"),
    include_str!("web/passes.js"),
    include_str!("web/calls.js"),
    include_str!("web/main.js"),
);

/// How many functions, messages or names are one item of the store.
const BATCH: usize = 200;
/// How many errors are kept whatever their size, with their functions.
const FIRST_ERRORS: usize = 3;

/// Whether `file` begins as a report does.
pub fn is_report(file: impl Read) -> bool {
    const TITLE: &[u8] = b"<title>inkpass report</title>";
    let mut start = Vec::new();
    file.take(1024).read_to_end(&mut start).is_ok()
        && start.starts_with(b"<!doctype html>")
        && start.windows(TITLE.len()).any(|bytes| bytes == TITLE)
}

struct Page<'a> {
    report: &'a Report,
    store: Store,
    names: Dictionary<'a>,
    /// The functions that were chosen, and those that the first errors are about.
    essential: FxHashSet<&'a str>,
}

pub(crate) fn to_html(report: &Report) -> String {
    let chosen = report.follower.histories.iter().filter(|history| history.interest == Interest::Chosen);
    let errors = report.messages.list.iter().filter(|message| message.sort == Sort::Error).take(FIRST_ERRORS);
    let essential = chosen.flat_map(|history| history.former_names.iter().chain([&history.name]));
    let essential = essential.chain(errors.filter_map(|error| error.function.as_ref())).map(String::as_str).collect();
    let mut page = Page { report, store: Store::default(), names: Dictionary::default(), essential };
    let head = page.head();
    let run = format!("{{\"head\":{},\"shelves\":{}}}", page.store.add(Shelf::Essential, &head), page.store.pack());
    // The run goes in last, so that no placeholder is looked for in it.
    SKELETON.replacen("{style}", STYLE, 1).replacen("{script}", SCRIPT, 1).replacen("{run}", &run, 1)
}

impl<'a> Page<'a> {
    /// What the script reads first. It leads to all the rest.
    fn head(&mut self) -> Value {
        let Report { facts, follower, messages, timeline, units, .. } = self.report;
        let (passes, top, passes_left_out) = timeline.parts();
        let calls: Vec<_> = facts.calls_after_cloning.iter().chain(&facts.calls_in_result).collect();
        let (function_batches, message_batches) = (self.functions(), self.messages());
        for name in calls.iter().flat_map(|trees| trees.names()) {
            self.names.read(name);
        }
        let name_batches = Vec::from_iter(self.names.entries.chunks(BATCH).map(|it| self.store.add(Shelf::Index, &it)));
        json!({
            "input": shortened(&self.report.input),
            "pipeline": self.report.pipeline,
            "triple": facts.triple,
            "processor": facts.processor,
            "chosen": follower.chosen.as_ref().map(|chosen| chosen.patterns().join(" or ")),
            "firstSize": facts.first_size.unwrap_or(0),
            "passes": passes,
            "top": top,
            "passesLeftOut": passes_left_out,
            "calls": calls,
            "cachedUnits": units.are_cached,
            "functionCount": follower.histories.len(),
            "messageCounts": Vec::from_iter(SORTS.iter().zip(messages.counts)),
            "functions": function_batches,
            "messages": message_batches,
            "names": name_batches,
        })
    }

    fn is_essential(&self, history: &History) -> bool {
        self.essential.contains(history.name.as_str())
    }

    fn is_by_rust(&self, step: &Step) -> bool {
        step.pass.and_then(|id| self.report.timeline.parts().0.get(id)).is_some_and(|pass| pass.is_rust)
    }

    fn functions(&mut self) -> Vec<ItemId> {
        let mut all = Vec::from_iter(&self.report.follower.histories);
        all.sort_by_cached_key(|it| Reverse((it.is_kernel, it.steps.iter().any(|step| self.is_by_rust(step)))));
        let (essential, mut others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| self.is_essential(it));
        others.truncate(bounds::FUNCTIONS);
        let mut batches = Vec::new();
        for (histories, shelf) in [(essential, Shelf::Essential), (others, Shelf::Index)] {
            for batch in histories.chunks(BATCH) {
                let entries = Vec::from_iter(batch.iter().map(|history| self.function(history)));
                batches.push(self.store.add(shelf, &entries));
            }
        }
        batches
    }

    fn function(&mut self, history: &'a History) -> Value {
        let is_essential = self.is_essential(history);
        let shelf = |usual| if is_essential { Shelf::Essential } else { usual };
        let mut steps = Vec::new();
        for step in &history.steps {
            let usual = if self.is_by_rust(step) { Shelf::RustDiffs } else { Shelf::LlvmDiffs };
            let diff = step.diff.as_ref();
            let diff = diff.map(|it| (self.store.add(shelf(usual), &it.text), it.added, it.removed, it.lines_left_out));
            steps.push((step.pass, step.kind, step.size, diff));
        }
        let mut text = |text: &'a String, usual| {
            self.names.read(text);
            (!text.is_empty()).then(|| self.store.add(shelf(usual), text))
        };
        let (last, code) = (text(&history.last, Shelf::Results), text(&history.code, Shelf::Results));
        let first = if history.first == history.last { last } else { text(&history.first, Shelf::LlvmDiffs) };
        self.names.read(&history.name);
        let name = |name: &String| if is_essential { name.clone() } else { shortened(name) };
        json!({
            "name": name(&history.name),
            "formerNames": Vec::from_iter(history.former_names.iter().map(name)),
            "interest": history.interest,
            "isKernel": history.is_kernel,
            "original": history.original.as_ref().map(name),
            "firstSize": history.first_size,
            "size": history.size,
            "steps": steps,
            "first": first,
            "last": last,
            "code": code,
            "needs": history.needs,
            "unit": history.unit,
        })
    }

    fn messages(&mut self) -> Vec<ItemId> {
        let (report, mut errors) = (self.report, 0);
        let mut shelved: Vec<(Shelf, &Message)> = Vec::new();
        for message in &report.messages.list {
            errors += usize::from(message.sort == Sort::Error);
            let shelf = match message.sort {
                Sort::Error if errors <= FIRST_ERRORS => Shelf::Essential,
                _ if message.function.as_deref().is_some_and(|name| self.essential.contains(name)) => Shelf::Essential,
                Sort::Error | Sort::Warning | Sort::Note => Shelf::Warnings,
                Sort::Missed => Shelf::MissedRemarks,
                Sort::Analysis | Sort::Passed => Shelf::OtherRemarks,
            };
            shelved.push((shelf, message));
        }
        shelved.sort_by_key(|&(shelf, message)| (shelf, message.sort));
        let (mut sources, mut batches) = (Sources::new(&report.facts.directories, &report.input), Vec::new());
        for batch in shelved.chunk_by(|a, b| a.0 == b.0).flat_map(|shelf| shelf.chunks(BATCH)) {
            let mut entries = Vec::new();
            for &(_, Message { sort, text, detail, help, pass, function, source }) in batch {
                self.names.read(text);
                let line = source.as_ref().and_then(|(file, line, _)| sources.line(file, *line));
                entries.push((sort, text, detail, help, pass, function, source, line));
            }
            batches.push(self.store.add(batch[0].0, &entries));
        }
        batches
    }
}
