//! The life of a worker process: compile with the recordings that are wanted, then commit all or nothing.

use inkpass::inkwell::context::Context;
use inkpass::{Result, catch_panic, record, with_call_stack_level};

use crate::compile;
use crate::os::{self, Recorder};
use crate::output::{self, Staged};
use crate::recipe::Product;
use crate::reporter::Reporter;
use crate::task::{Purpose, Stage, Task};
use crate::trail::{self, Trail};

/// More than bitcode grows to once it is loaded and cloned.
const HEAP_PER_INPUT_BYTE: u64 = 64;
/// More than a back end's tables take, however small the module.
const HEAP_FOR_BACK_END: u64 = 16 << 20;

/// Does the task, and ends the process.
pub(crate) fn run(task: &Task<'_>, purpose: Purpose<'_>, recorder: &'static Recorder, mut reporter: Reporter<'_>) -> ! {
    let recipe = &task.driver.recipe;
    // A limit counts address space, touched or not.
    if let Some(size) = task.size()
        && (task.is_large() || matches!(recipe.product, Product::Code(..) | Product::Image))
        && task.driver.limits.memory.is_none()
    {
        os::reserve_heap(size.saturating_mul(HEAP_PER_INPUT_BYTE).saturating_add(HEAP_FOR_BACK_END));
    }
    let level = recipe.run_options.call_stack_level;
    let staged = with_call_stack_level(level, || catch_panic(|| with_trace(task, purpose, recorder, &mut reporter)));
    match &staged {
        Ok(_) => Trail::new(recorder).enter(trail::WRITING),
        Err(error) => reporter.report_failure(error),
    }
    if matches!(task.stage, Stage::Divide | Stage::Unit(_)) {
        reporter.hand_on_page();
    }
    if purpose != Purpose::Compile {
        os::exit(staged.is_err().into());
    }
    // LLVM may still fail as it prints what it keeps for the end, so nothing appears before that.
    os::exit_after_llvm(|| {
        let committed = with_call_stack_level(level, || catch_panic(|| commit(task, staged?, &reporter)));
        let Err(error) = committed else { return 0 };
        reporter.report_failure(&error);
        // The report shows the error, and is the only output of a failure. Not writing it would add nothing.
        drop(catch_panic(|| commit(task, Vec::new(), &reporter)));
        1
    })
}

fn with_trace(
    task: &Task<'_>,
    purpose: Purpose<'_>,
    recorder: &'static Recorder,
    reporter: &mut Reporter<'_>,
) -> Result<Vec<Staged>> {
    let mut compile = || with_remarks(task, purpose, recorder, reporter);
    let Some(path) = &task.job.trace else { return compile() };
    let (staged, trace) = record::time_trace(task.driver.recipe.trace_granularity, compile)?;
    with_side_file(staged?, path, &trace)
}

fn with_remarks(
    task: &Task<'_>,
    purpose: Purpose<'_>,
    recorder: &'static Recorder,
    reporter: &mut Reporter<'_>,
) -> Result<Vec<Staged>> {
    // Never freed, like the module.
    let context = &*Box::leak(Box::new(Context::create()));
    let mut compile = || compile::run(task, purpose, recorder, context, reporter);
    let Some(path) = &task.job.remarks else { return compile() };
    let (staged, remarks) = record::remarks(context, &task.driver.recipe.remarks, compile)?;
    with_side_file(staged?, path, &remarks)
}

fn with_side_file(mut staged: Vec<Staged>, path: &std::path::Path, bytes: &[u8]) -> Result<Vec<Staged>> {
    staged.push(Staged::bytes(path, bytes)?);
    Ok(staged)
}

/// Commits `staged`, and the report as it stands.
fn commit(task: &Task<'_>, mut staged: Vec<Staged>, reporter: &Reporter<'_>) -> Result<()> {
    if let (Some(path), Some(page)) = (&task.job.report, &reporter.page) {
        staged.push(Staged::bytes(path, page.to_html().as_bytes())?);
    }
    output::send_streams(&staged)?;
    // Running out of time from here on would leave some of the files of a failed run.
    os::cancel_alarm();
    output::place_files(staged)
}
