//! The command line of `inkpass-opt`, for building a tool like it round passes of your own.
//!
//! ```no_run
//! inkpass_opt::main_with(|registry, _targets| {
//!     registry.module_pass("hello", "Say hello", |_| {
//!         Ok(|m: &mut inkpass::ModuleCx| {
//!             eprintln!("hello from {}", m.module().name());
//!             Ok(())
//!         })
//!     })
//! })
//! ```
//!
//! Each module is handled in a forked child, so call these before starting any thread. They end the process.

mod arguments;
mod batch;
mod child;
mod codegen;
mod console;
mod flags;
mod output;
mod plan;
mod report;
mod reproducer;
mod trail;
mod verification;
mod watchdog;
mod worker;

use inkpass::{Error, ErrorKind, Registry, Result};
use inkpass_gpu::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::arguments::{Arguments, Request};
use crate::console::Console;
use crate::plan::Plan;

/// Runs the tool with the passes of `registry`, to which it adds the GPU passes.
pub fn main(registry: Registry) -> ! {
    main_with(|empty, _| {
        *empty = registry;
        Ok(())
    })
}

/// Runs the tool once `set_up` has registered passes and added GPU targets of its own.
///
/// The targets that it is given are the built-in ones and those from `--target-file`.
pub fn main_with(set_up: impl FnOnce(&mut Registry, &mut Targets) -> Result<()>) -> ! {
    let mut console = Console::before_parsing();
    let status = run(set_up, &mut console).unwrap_or_else(|error| {
        console.print(error.diagnostic());
        1
    });
    // Returning would run the destructors of LLVM's thousands of options.
    inkpass::internal::llvm::process::exit(status.into())
}

fn run(set_up: impl FnOnce(&mut Registry, &mut Targets) -> Result<()>, console: &mut Console) -> Result<u8> {
    let arguments = match Arguments::parse(std::env::args_os())? {
        Request::Run(arguments) => *arguments,
        Request::Print(text) => return print(&text),
    };
    *console = Console::new(&arguments.flags);
    start_logging()?;
    let (mut registry, mut targets) = (Registry::new(), Targets::built_in());
    arguments.flags.target_file.iter().try_for_each(|path| targets.add_file(path))?;
    inkpass::internal::catch_panic(|| set_up(&mut registry, &mut targets))?;
    inkpass_gpu::register_with(&mut registry, &targets, arguments.flags.enable_global_offset)?;
    if arguments.flags.print_passes {
        return print(&registry.describe());
    }
    batch::run(&Plan::new(arguments, &registry, targets, *console)?)
}

fn print(text: &str) -> Result<u8> {
    output::Staged::bytes("-".as_ref(), text.as_bytes())?.commit().map(|()| 0)
}

fn start_logging() -> Result<()> {
    let Ok(filter) = std::env::var("INKPASS_LOG") else { return Ok(()) };
    let filter: tracing_subscriber::filter::Targets = filter.parse().map_err(|cause| {
        usage(format!("INKPASS_LOG is `{filter}`: {cause}")).help("write a level, such as `info`, or `inkpass=info`")
    })?;
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_span_events(FmtSpan::CLOSE);
    // A tool that has installed a subscriber of its own keeps it.
    drop(tracing_subscriber::registry().with(format).with(filter).try_init());
    Ok(())
}

fn usage(message: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Usage, message)
}
