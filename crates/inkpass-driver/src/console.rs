//! How a tool speaks to its user.

use std::io::Write;

use inkpass::{CallStackLevel, Diagnostic, Outcome};

use crate::os;

/// How messages look, and where the parent process prints them. Each method has a plain default.
///
/// A worker renders its warnings and remarks with its copy of the console, and writes them to its standard error,
/// in order with what LLVM prints there. With many jobs, units or a limit on memory, that is held back and given to
/// [`print`](Self::print) when the job has ended.
#[allow(unused_variables)]
pub trait Console {
    /// The text of an error, a warning or a remark, with its last line ended.
    fn render(&self, diagnostic: &Diagnostic) -> String {
        format!("{}\n", diagnostic.trimmed(CallStackLevel::default()))
    }

    /// What to say once the pipeline has run, such as its counters. By default nothing.
    fn render_outcome(&self, outcome: &Outcome) -> String {
        String::new()
    }

    /// What the user knows a setting as, such as `--timeout`, for advice on it.
    fn name_of(&self, setting: Setting) -> &str {
        match setting {
            Setting::Timeout => "Limits::timeout",
            Setting::MemoryLimit => "Limits::memory",
            Setting::Triple => "LoadOptions::triple",
            Setting::Cpu => "RunOptions::cpu",
            Setting::Features => "RunOptions::features",
        }
    }

    /// Shows all that one job had left to say. Jobs come in their own order, however they were scheduled.
    fn print(&mut self, text: &[u8]) {
        // If standard error is closed there is nobody to tell, and the work should go on.
        drop(standard_error().write_all(text));
    }

    /// So many of the jobs have ended.
    fn progress(&mut self, ended: usize, total: usize) {}

    /// So many of the [units](crate::Units) of the only job have ended.
    fn unit_progress(&mut self, ended: usize, total: usize) {}
}

/// A [`Console`] with the defaults: plain text on standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlainConsole;

impl Console for PlainConsole {}

/// Something that the driver may advise a user to set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// [`Limits::timeout`](crate::Limits::timeout).
    Timeout,
    /// [`Limits::memory`](crate::Limits::memory).
    MemoryLimit,
    /// [`LoadOptions::triple`](inkpass::LoadOptions::triple).
    Triple,
    /// [`RunOptions::cpu`](inkpass::RunOptions::cpu).
    Cpu,
    /// [`RunOptions::features`](inkpass::RunOptions::features).
    Features,
}

/// Standard error. Unlike [`std::io::stderr`], it waits for room in a pipe that does not block, and loses nothing.
pub fn standard_error() -> impl Write {
    os::Waiting::new(std::io::stderr())
}
