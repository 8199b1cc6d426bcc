//! Runs Rust passes as named passes inside LLVM's pass managers, and reports every pass that runs.

mod hooks;
mod host;
mod loop_upkeep;
mod plugin;
mod running;
mod session;
mod stack;

pub use self::host::{Host, Resolved, Subject, changes_of, finish_edits, is_still_valid, watch_reads};
pub use self::plugin::{PassBuilder, PluginInfo};
pub use self::session::{Plan, expand, list_passes, probe, run};
pub use self::stack::{Frame, Stack};
pub use crate::changes::Changes;
pub use crate::enums::{ExtensionPoint, Level, Logging};
