//! Observers that end a replay once it has what it came for.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use inkpass::{Diagnostic, ErrorKind, Level, Observer, PassEvent};

use crate::os::{self, Recorder};
use crate::output::write_file;
use crate::trail::Trail;

/// Saves the module before one pass, leaves that pass's pipeline as the phase, and ends the process.
pub(crate) struct Capture<'a> {
    pub(crate) number: u64,
    pub(crate) path: &'a Path,
    pub(crate) recorder: &'static Recorder,
}

impl Observer for Capture<'_> {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        if pass.is_group() || self.recorder.passes_started.load(Relaxed) != self.number {
            return;
        }
        let pipeline = match pass.level() {
            Level::Module => pass.text().to_owned(),
            Level::Cgscc => format!("cgscc({})", pass.text()),
            Level::Function => format!("function({})", pass.text()),
            Level::Loop => format!("function(loop-mssa({}))", pass.text()),
        };
        Trail::new(self.recorder).enter(&pipeline);
        let saved = write_file(self.path, pass.module().to_string().as_bytes());
        os::exit(saved.is_err().into());
    }
}

/// LLVM would go on to run its required passes on IR that is known to be broken.
pub(crate) struct StopAtBrokenIr;

impl Observer for StopAtBrokenIr {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.kind == Some(ErrorKind::BrokenIr) {
            os::exit(1);
        }
    }
}
