//! Files that LLVM keeps about a run: its remarks, and a trace of its passes.

use std::time::Duration;

use inkpass_llvm::{messages, trace};

use crate::inkwell::context::Context;
use crate::{Error, ErrorKind, Result};

/// Which remarks to record, and how. The default is all of them, as YAML.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemarkOptions {
    /// Only those of passes that match this regular expression, unless it is empty.
    pub filter: String,
    /// LLVM's name for the format: `yaml` or `bitstream`.
    pub format: String,
    /// With profile counts.
    pub with_hotness: bool,
}

impl Default for RemarkOptions {
    fn default() -> Self {
        Self { filter: String::new(), format: "yaml".to_owned(), with_hotness: false }
    }
}

/// Calls `run`, and also returns the remarks that `context` had meanwhile, as opt's `-pass-remarks-output` has them.
pub fn remarks<T>(context: &Context, options: &RemarkOptions, run: impl FnOnce() -> T) -> Result<(T, Vec<u8>)> {
    messages::record_remarks(context, (&options.filter, &options.format, options.with_hotness), run)
        .map_err(|cause| Error::of_kind(ErrorKind::Usage, format!("cannot record remarks: {cause}")))
}

/// Calls `run`, and also returns a trace of the passes that it ran on this thread, which Perfetto opens.
///
/// Events shorter than `granularity` are left out. It fails inside another such call.
pub fn time_trace<T>(granularity: Duration, run: impl FnOnce() -> T) -> Result<(T, Vec<u8>)> {
    trace::time_trace(granularity.as_micros().try_into().unwrap_or(u32::MAX), run)
        .ok_or_else(|| Error::of_kind(ErrorKind::Usage, "this thread is being traced already"))
}
