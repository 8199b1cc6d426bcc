//! Looks into a job's failure, and prints all that the job had to say.

use inkpass::{Diagnostic, ErrorKind, Validation};
use tracing::debug;

use crate::child::{Child, Ended};
use crate::console::Console;
use crate::ending::{Ending, Status};
use crate::flow::{Flow, Outcome};
use crate::os::Recorder;
use crate::task::{Purpose, Task};
use crate::{reproducer, trail};

pub(crate) fn conclude(flow: &mut Flow<'_>, recorder: &'static Recorder, console: &mut dyn Console) -> Ending {
    let Outcome { words, validation, mut failures } = flow.outcome();
    let mut text: Vec<u8> = words.said.iter().flat_map(|it| console.render(it).into_bytes()).collect();
    text.splice(0..0, words.log);
    if !text.is_empty() {
        console.print(&text);
    }
    let is_pipe_closed = failures.iter().any(|(_, ended)| ended.is_pipe_closed);
    failures.retain(|(_, ended)| !ended.errors.is_empty());
    if let Some((step, ended)) = failures.first_mut()
        && let Some(blamed) = blame(&flow.replay(*step), ended, recorder, console)
    {
        *ended = blamed;
    }
    if let Some(is_expected) = reproducer::is_expected(failures.first().map(|(_, ended)| &ended.errors[0])) {
        let status = if is_expected { Status::Success } else { Status::Failure };
        return Ending { status, errors: Vec::new(), validation };
    }
    let help = failures.first().map(|(step, ended)| save_reproducer(&flow.replay(*step), ended, recorder, console));
    let mut errors = flow.errors(failures);
    if let Some((first, help)) = errors.first_mut().zip(help) {
        first.help.extend(help);
    }
    if !errors.is_empty() {
        flow.report_failure(&errors);
    }
    flow.release();
    let mut ending = Ending { validation, ..report(errors, console) };
    if is_pipe_closed && ending.errors.is_empty() {
        ending.status = Status::ClosedPipe;
    }
    ending
}

pub(crate) fn report(errors: Vec<Diagnostic>, console: &mut dyn Console) -> Ending {
    for error in &errors {
        let text = console.render(error);
        console.print(text.as_bytes());
    }
    Ending { status: errors.first().map_or(Status::Success, Status::of), errors, validation: Validation::default() }
}

/// Returns lines of help about it.
fn save_reproducer(task: &Task<'_>, ended: &Ended, recorder: &'static Recorder, console: &dyn Console) -> Vec<String> {
    let Some(reproducers) = task.driver.reproducers.as_ref().filter(|_| !ended.was_killed) else { return Vec::new() };
    let saved = reproducer::save(reproducers, task, ended, recorder, console);
    saved.unwrap_or_else(|error| vec![format!("no reproducer: {}", error.diagnostic().message)])
}

/// Broken IR shows late: in the final verification, or as a crash of some innocent pass. A replay that
/// verifies after each pass finds who broke it, at no cost to runs that succeed.
fn blame(task: &Task<'_>, ended: &Ended, recorder: &'static Recorder, console: &dyn Console) -> Option<Ended> {
    let is_suspect = match ended.errors.first()?.kind? {
        ErrorKind::BrokenIr => true,
        ErrorKind::Crash | ErrorKind::Panic => ended.last_pass > 0 && ended.phase != trail::GENERATING_CODE,
        _ => false,
    };
    let options = &task.driver.recipe.run_options;
    if !is_suspect || ended.was_killed || options.verify_each || !options.verify_output {
        return None;
    }
    debug!(input = task.name(), "replaying with verification after each pass");
    let replay = Child::run(task, Purpose::Blame, recorder, console).ok()?;
    let found = replay.errors.first()?;
    // IR can be so broken that the verifier crashes, which it does just after the guilty pass.
    let is_placed = found.kind == Some(ErrorKind::Crash)
        && replay.last_pass <= ended.last_pass
        && !found.passes.is_empty()
        && found.passes != ended.errors[0].passes;
    (found.kind == Some(ErrorKind::BrokenIr) || is_placed).then_some(replay)
}
