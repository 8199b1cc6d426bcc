//! Watches a pipeline run, and writes one self-contained page about it: times, diffs, call trees and remarks.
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
mod changes;
mod diff;
mod json;
mod listing;
mod messages;
mod page;
mod timeline;

use std::time::Instant;

use inkpass::inkwell::module::Module as OwnedModule;
use inkpass::ir::Module;
use inkpass::{Diagnostic, Observer, PassEvent};
use inkpass_gpu::Targets;

use crate::bounds::shortened;
use crate::calls::CallTrees;
use crate::changes::Changes;
use crate::messages::Messages;
use crate::page::Page;
pub use crate::page::is_report;
use crate::timeline::Timeline;

/// An [`Observer`] of one module, through one pipeline or several.
///
/// It has the remarks that the run collects: see [`RunOptions::remarks`](inkpass::RunOptions::remarks). Give it what
/// is said outside a pipeline, such as a failure to write, with [`Observer::diagnostic`].
pub struct Report {
    targets: Targets,
    input: String,
    pipeline: String,
    triple: String,
    first_size: Option<usize>,
    timeline: Timeline,
    changes: Changes,
    messages: Messages,
    /// Kept because inlining usually leaves nothing of the clones' trees in the result.
    calls_after_cloning: Option<CallTrees>,
    calls_in_result: Option<CallTrees>,
}

impl Report {
    /// An empty report. `input` and `pipeline` are for its heading, and `targets` tell which functions are kernels.
    pub fn new(input: &str, pipeline: &str, targets: &Targets) -> Self {
        Self {
            targets: targets.clone(),
            input: shortened(input),
            pipeline: shortened(pipeline),
            triple: String::new(),
            first_size: None,
            timeline: Timeline::default(),
            changes: Changes::default(),
            messages: Messages::default(),
            calls_after_cloning: None,
            calls_in_result: None,
        }
    }

    /// Takes the module as the first pass will see it. Otherwise that is done if and when a pass runs.
    pub fn start(&mut self, module: &OwnedModule<'_>) {
        Module::view(module, |module| self.start_once(module));
    }

    /// Takes the module as the last pass left it, for the call trees of the result.
    pub fn finish(&mut self, module: &OwnedModule<'_>) {
        let trees = Module::view(module, |module| CallTrees::of(module, &self.targets, "in the result".to_owned()));
        self.calls_in_result = Some(trees);
    }

    /// The page, with all that has happened so far. It loads nothing, and stays under 16 MB.
    pub fn to_html(&self) -> String {
        let (passes, top, passes_left_out) = self.timeline.parts();
        let mut passes = passes.to_vec();
        page::trim_diffs(&mut passes);
        let page = Page {
            input: &self.input,
            pipeline: &self.pipeline,
            triple: &self.triple,
            first_size: self.first_size.unwrap_or(0),
            passes,
            top,
            passes_left_out,
            calls: self.calls_after_cloning.iter().chain(&self.calls_in_result).collect(),
            messages: &self.messages,
        };
        page.to_html()
    }

    fn start_once(&mut self, module: Module<'_>) {
        if self.first_size.is_none() {
            self.triple = shortened(&module.triple());
            self.first_size = Some(self.changes.start(module));
        }
    }
}

impl Observer for Report {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let since = Instant::now();
        self.start_once(pass.module());
        self.changes.before(pass, &mut self.timeline);
        self.timeline.discount(since);
        self.timeline.enter(pass);
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        let since = Instant::now();
        self.timeline.stop(changed);
        if changed && self.changes.after(pass, &mut self.timeline).has_new_clones && self.calls_after_cloning.is_none()
        {
            let stage = format!("after {}", shortened(pass.name()));
            self.calls_after_cloning = Some(CallTrees::of(pass.module(), &self.targets, stage));
        }
        self.timeline.leave();
        self.timeline.discount(since);
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let since = Instant::now();
        let pass = self.timeline.current();
        let is_rust = self.timeline.get(pass).is_some_and(|pass| pass.is_rust);
        self.messages.add(diagnostic, pass, is_rust);
        self.timeline.discount(since);
    }
}
