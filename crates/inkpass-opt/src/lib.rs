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
//! For a tool with a command line of its own, use `inkpass-driver`.

mod command_line;
mod device;
mod flags;
mod generated;
mod jobs;
mod lists;
mod logging;
mod plan;
mod reproducers;
mod terminal;
mod tuning;
mod units;
mod usage;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use inkpass::{Diagnostic, Registry, Result, Severity, catch_panic};
use inkpass_driver::{Deadline, Driver, Job, Status};
use inkpass_gpu::Targets;

use crate::command_line::{CommandLine, Request};
use crate::lists::Expanded;
use crate::terminal::Terminal;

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
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let mut line = read_command_line(&program, &words.collect::<Vec<_>>());
    let mut terminal = Terminal::new(&line);
    let deadline = begin(&line);
    let prepared = catch_panic(|| prepare(&mut line, set_up, &mut terminal));
    drop(deadline);
    let status = match prepared {
        Ok(Work::Print(text)) => inkpass_driver::write_file("-".as_ref(), text.as_bytes()).map(|()| Status::Success),
        Ok(Work::Run(driver, jobs)) => run(&driver, &jobs, &mut terminal),
        Ok(Work::Unit(driver, request)) => driver.run_unit(&request, &terminal).map(|()| Status::Success),
        Err(error) => Err(error),
    };
    match status {
        Ok(status) => status.exit(),
        Err(error) => {
            terminal.report(error.diagnostic());
            Status::Failure.exit()
        }
    }
}

enum Work {
    Print(String),
    Run(Box<Driver>, Vec<Job>),
    /// The far end of `--launcher`.
    Unit(Box<Driver>, PathBuf),
}

/// A list may be a pipe that stays silent, so what is known of `--timeout` by then holds while it is read.
fn read_command_line(program: &OsStr, typed: &[OsString]) -> CommandLine {
    let before_pipe = |listed: &[OsString]| {
        let known = CommandLine::new(program, Expanded { words: [listed, typed].concat(), ..Expanded::default() });
        begin(&known)
    };
    CommandLine::new(program, Expanded::of(typed, before_pipe))
}

/// Removes the reports of an earlier run, as this one may fail at any moment, and starts the clock of `--timeout`.
fn begin(line: &CommandLine) -> Option<Deadline> {
    if !line.asks_for_help() {
        for report in jobs::reports(line) {
            inkpass_driver::remove_report(&report);
        }
    }
    let timeout = flags::seconds(line.value("timeout")?.to_str()?).ok()?;
    Some(Deadline::start(timeout, &Terminal::new(line)))
}

fn prepare(
    line: &mut CommandLine,
    set_up: impl FnOnce(&mut Registry, &mut Targets) -> Result<()>,
    terminal: &mut Terminal,
) -> Result<Work> {
    let flags = match line.parse()? {
        Request::Run(flags) => *flags,
        Request::Print(text) => return Ok(Work::Print(text)),
    };
    terminal.follow(&flags);
    logging::start()?;
    let (mut registry, mut targets) = (Registry::new(), Targets::built_in());
    for path in &flags.target_file {
        targets.add_file(path)?;
    }
    set_up(&mut registry, &mut targets)?;
    inkpass_gpu::register_with(&mut registry, &targets, device::lowering(&flags))?;
    inkpass_device::register(&mut registry)?;
    if flags.print_passes {
        return Ok(Work::Print(registry.describe()));
    }
    let driver = plan::driver(&flags, line, &registry, targets, terminal)?;
    if let Some(request) = flags.compile_unit {
        return Ok(Work::Unit(Box::new(driver), request));
    }
    let jobs = jobs::list(&flags, &driver.recipe, terminal)?;
    Ok(Work::Run(Box::new(driver), jobs))
}

fn run(driver: &Driver, jobs: &[Job], terminal: &mut Terminal) -> Result<Status> {
    let endings = driver.run(jobs, terminal);
    terminal.clear_progress();
    let endings = endings?;
    let failed = endings.iter().filter(|ending| ending.status != Status::Success).count();
    // With `--out-dir`, even one input is a batch.
    if failed > 0 && (jobs.len() > 1 || !driver.folders.is_empty()) {
        terminal.report(&Diagnostic::new(Severity::Note, format!("{failed} of {} modules failed", jobs.len())));
    }
    terminal.report_validation(jobs, &endings);
    Ok(Status::worst(&endings))
}
