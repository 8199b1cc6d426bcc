//! Watches a pipeline run, and writes one self-contained page about it: each function's history and remarks,
//! and each pass's time and diffs.
//!
//! ```
//! use inkpass::{Registry, RunOptions, Source};
//! use inkpass_gpu::Targets;
//! use inkpass_report::Report;
//!
//! let context = inkpass::inkwell::context::Context::create();
//! let mut module = Source::bytes("f.ll", "define i32 @f() { %two = add i32 1, 1 ret i32 %two }").load(&context)?;
//! let pipeline = Registry::new().pipeline("instcombine")?;
//!
//! let mut report = Report::new("f.ll", &pipeline.to_string(), &Targets::built_in());
//! report.start(&module);
//! pipeline.run_with(&mut module, &RunOptions::default(), &mut [&mut report])?;
//! report.finish(&module);
//! assert!(report.to_html().contains("+  ret i32 2"));
//! # Ok::<(), inkpass::Error>(())
//! ```

mod bounds;
mod calls;
mod diff;
mod follower;
mod history;
mod json;
mod listing;
mod messages;
mod names;
mod page;
mod record;
mod selection;
mod sources;
mod store;
mod timeline;

use std::time::{Duration, Instant};

use inkpass::inkwell::module::Module as OwnedModule;
use inkpass::ir::Module;
use inkpass::{Diagnostic, Level, Observer, PassEvent, Severity};
use inkpass_gpu::{Manifest, Targets};
use rustc_hash::FxHashMap;

use crate::bounds::shortened;
use crate::calls::CallTrees;
use crate::follower::Follower;
use crate::history::{History, Interest, Needs};
use crate::messages::{Message, Messages, Sort};
pub use crate::page::is_report;
use crate::record::{Facts, Units};
pub use crate::record::{Origin, Record};
pub use crate::selection::Functions;
use crate::timeline::Timeline;

/// An [`Observer`] of one module, through one pipeline or several.
///
/// It has the remarks that the run collects: see [`RunOptions::remarks`](inkpass::RunOptions::remarks). Give it what
/// is said outside a pipeline, such as a failure to write, with [`Observer::diagnostic`].
pub struct Report {
    targets: Targets,
    input: String,
    pipeline: String,
    facts: Facts,
    timeline: Timeline,
    follower: Follower,
    messages: Messages,
    units: Units,
    /// Whether the running pass has an error, and so may have changed more than it says.
    is_failing: bool,
}

impl Report {
    /// An empty report. `input` and `pipeline` are for its heading, and `targets` tell which functions are kernels.
    pub fn new(input: &str, pipeline: &str, targets: &Targets) -> Self {
        let (facts, timeline, follower, messages, units, is_failing) = Default::default();
        let (targets, input, pipeline) = (targets.clone(), input.to_owned(), shortened(pipeline));
        Self { targets, input, pipeline, facts, timeline, follower, messages, units, is_failing }
    }

    /// Records all about these functions and their clones, past every bound. Call it before the first pass.
    ///
    /// The others then have only their sizes and messages, which makes the run much quicker.
    pub fn follow(&mut self, functions: &Functions) {
        self.follower.chosen = Some(functions.clone());
    }

    /// Whether it has met a function whose text it records.
    pub fn follows_any(&self) -> bool {
        self.follower.histories.iter().any(|history| history.interest != Interest::Ignored)
    }

    /// Whether it has heard of an error.
    pub fn has_failed(&self) -> bool {
        self.messages.counts[Sort::Error as usize] > 0
    }

    /// Takes the module as the first pass will see it. Otherwise that is done if and when a pass runs.
    pub fn start(&mut self, module: &OwnedModule<'_>) {
        Module::view(module, |module| self.start_once(module));
    }

    /// Takes the module as the last pass left it, for the call trees of the result.
    pub fn finish(&mut self, module: &OwnedModule<'_>) {
        Module::view(module, |module| {
            self.follower.catch_up(module, module.definitions());
            self.facts.calls_in_result = Some(CallTrees::of(module, &self.targets, "in the result".to_owned()));
        });
    }

    /// Shows the time of work that is no pass, such as code generation, after the passes so far.
    pub fn add_time(&mut self, name: &str, time: Duration) {
        self.timeline.add_time(name, time);
    }

    /// Shows generated code with its function. Each of `listings` is a symbol and a text.
    pub fn add_code(&mut self, listings: impl IntoIterator<Item = (String, String)>) {
        let mut present = self.present();
        for (name, code) in listings {
            if let Some(history) = present.get_mut(&name).filter(|it| it.interest != Interest::Ignored) {
                history.code = code;
            }
        }
    }

    /// Shows the registers, spills and shared memory of each kernel.
    pub fn add_manifest(&mut self, manifest: &Manifest) {
        self.facts.processor.clone_from(&manifest.processor);
        let mut present = self.present();
        for kernel in manifest.kernels.iter().flat_map(|kernel| [Some(kernel), kernel.twin.as_deref()]).flatten() {
            let is_measured = kernel.resources.registers.is_some();
            if let Some(history) = present.get_mut(&kernel.name).filter(|it| is_measured || it.needs.is_none()) {
                history.needs = Some(Needs::of(kernel));
            }
        }
    }

    /// The page, with all that has happened so far, and the lines of source that its messages point to.
    ///
    /// It loads nothing. It stays under 16 MB, unless the functions that it must [`follow`](Self::follow) need more.
    pub fn to_html(&self) -> String {
        page::to_html(self)
    }

    fn present(&mut self) -> FxHashMap<String, &mut History> {
        self.follower.histories.iter_mut().filter(|it| it.size > 0).map(|it| (it.name.clone(), it)).collect()
    }

    fn start_once(&mut self, module: Module<'_>) {
        if self.facts.first_size.is_some() {
            return;
        }
        self.facts.triple = shortened(&module.triple());
        self.facts.first_size = Some(self.follower.start(module, &self.targets));
        self.facts.directories = module.compile_units().filter_map(|unit| Some(unit.file()?.directory())).collect();
        self.facts.directories.dedup();
    }
}

impl Observer for Report {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let (since, module) = (Instant::now(), pass.module());
        self.start_once(module);
        self.follower.between_passes(module, &self.targets, &mut self.timeline);
        if pass.is_rust() && pass.level() == Level::Module {
            self.follower.catch_up(module, module.definitions());
        } else if pass.is_rust() {
            self.follower.catch_up(module, pass.functions().iter().copied());
        }
        self.timeline.discount(since);
        self.timeline.enter(pass);
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        let since = Instant::now();
        self.timeline.stop(changed);
        let is_suspect = std::mem::take(&mut self.is_failing) || changed || self.follower.doubts(pass);
        let has_new_clones = is_suspect && self.follower.after(pass, &self.targets, &mut self.timeline);
        if has_new_clones && self.facts.calls_after_cloning.is_none() {
            let stage = format!("after {}", shortened(pass.name()));
            self.facts.calls_after_cloning = Some(CallTrees::of(pass.module(), &self.targets, stage));
        }
        self.timeline.leave();
        self.timeline.discount(since);
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let since = Instant::now();
        let is_error = diagnostic.severity == Severity::Error;
        let is_chosen = diagnostic.function.as_ref().is_some_and(|name| self.follower.is_chosen(name));
        let is_first_error = is_error && !self.has_failed();
        self.is_failing |= is_error;
        self.messages.add(Message::of(diagnostic, self.timeline.current(), is_chosen || is_first_error), is_chosen);
        self.timeline.discount(since);
    }
}
