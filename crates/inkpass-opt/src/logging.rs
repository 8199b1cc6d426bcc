//! `INKPASS_LOG`: tracing's events on standard error.

use inkpass::Result;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::usage::usage;

pub(crate) fn start() -> Result<()> {
    let Ok(filter) = std::env::var("INKPASS_LOG") else { return Ok(()) };
    let filter: Targets = filter.parse().map_err(|cause| {
        usage(format!("INKPASS_LOG is `{filter}`: {cause}")).help("write a level, such as `info`, or `inkpass=info`")
    })?;
    let format =
        tracing_subscriber::fmt::layer().with_writer(inkpass_driver::standard_error).with_span_events(FmtSpan::CLOSE);
    // A tool that has installed a subscriber of its own keeps it.
    drop(tracing_subscriber::registry().with(format).with(filter).try_init());
    Ok(())
}
