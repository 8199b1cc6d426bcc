//! `--report`: watches a run, and writes one self-contained page about it.

mod bounds;
mod calls;
mod changes;
mod diff;
mod listing;
mod messages;
mod page;
mod timeline;

use std::time::Instant;

use inkpass::ir::Module;
use inkpass::{Diagnostic, Observer, PassEvent};
use inkpass_gpu::{TWIN_SUFFIX, Targets};

use self::bounds::shortened;
use self::calls::CallTrees;
use self::changes::Changes;
use self::messages::Messages;
use self::page::Page;
use self::timeline::Timeline;

pub(crate) struct Report<'a> {
    targets: &'a Targets,
    input: String,
    pipeline: String,
    triple: String,
    first_size: usize,
    timeline: Timeline,
    changes: Changes,
    messages: Messages,
    /// Kept because inlining usually leaves nothing of the clones' trees in the result.
    calls_after_cloning: Option<CallTrees>,
    calls_in_result: Option<CallTrees>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(input: &str, pipeline: &str, targets: &'a Targets) -> Self {
        Self {
            targets,
            input: shortened(input),
            pipeline: shortened(pipeline),
            triple: String::new(),
            first_size: 0,
            timeline: Timeline::default(),
            changes: Changes::default(),
            messages: Messages::default(),
            calls_after_cloning: None,
            calls_in_result: None,
        }
    }

    /// Takes the module as the first pass will see it.
    pub(crate) fn start(&mut self, module: Module<'_>) {
        self.triple = shortened(&module.triple());
        self.first_size = self.changes.start(module);
    }

    /// Takes the module as the last pass left it.
    pub(crate) fn finish(&mut self, module: Module<'_>) {
        self.calls_in_result = Some(CallTrees::of(module, self.targets, "in the result".to_owned()));
    }

    pub(crate) fn into_html(self) -> String {
        let (mut passes, top, passes_left_out) = self.timeline.into_parts();
        bounds::trim_diffs(&mut passes);
        let page = Page {
            input: self.input,
            pipeline: self.pipeline,
            triple: self.triple,
            first_size: self.first_size,
            passes,
            top,
            passes_left_out,
            calls: self.calls_after_cloning.into_iter().chain(self.calls_in_result).collect(),
            messages: self.messages,
        };
        page.to_html()
    }
}

impl Observer for Report<'_> {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let since = Instant::now();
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
            self.calls_after_cloning = Some(CallTrees::of(pass.module(), self.targets, stage));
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

/// The name of the function that `name` would be a clone of. A number follows the suffix if the name was taken.
fn original_name(name: &str) -> Option<&str> {
    let (original, rest) = name.rsplit_once(TWIN_SUFFIX)?;
    rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit()).then_some(original)
}
