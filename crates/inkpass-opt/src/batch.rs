//! Runs each job in a child of its own, and reports on them in input order.

use std::cmp::Reverse;
use std::collections::HashMap;

use indicatif::{ProgressBar, ProgressStyle};
use inkpass::internal::llvm::process::{CRASH_STATUS, Recorder, end_by_closed_pipe};
use inkpass::{Diagnostic, ErrorKind, Result, Severity};
use nix::sys::wait::wait;

use crate::child::{Child, Ended, most_at_once, system_error};
use crate::console::write_error_stream;
use crate::output::CLOSED_PIPE_STATUS;
use crate::plan::{Job, Plan};
use crate::worker::Purpose;
use crate::{reproducer, trail};

/// Returns the exit status.
pub(crate) fn run(plan: &Plan) -> Result<u8> {
    let mut statuses = Vec::new();
    if let [job] = &plan.jobs[..] {
        let recorder = Recorder::shared().map_err(system_error)?;
        statuses.push(conclude(plan, job, Child::run(plan, job, Purpose::Transform, recorder)?, recorder));
    } else {
        run_many(plan, &mut statuses)?;
    }
    let failed = statuses.iter().filter(|&&status| status != 0).count();
    if failed > 0 && plan.is_batch() {
        plan.console.print(&Diagnostic::new(Severity::Note, format!("{failed} of {} modules failed", plan.jobs.len())));
    }
    match statuses.into_iter().max().unwrap_or(0) {
        CLOSED_PIPE_STATUS => end_by_closed_pipe(),
        worst => Ok(worst),
    }
}

fn run_many(plan: &Plan, statuses: &mut Vec<u8>) -> Result<()> {
    let most = plan.flags.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(most_at_once());
    let mut order: Vec<_> = plan.jobs.iter().enumerate().collect();
    order.sort_by_cached_key(|(_, job)| Reverse(job.source.size()));
    let mut waiting = order.into_iter().peekable();
    let mut running = HashMap::new();
    let mut ended = HashMap::new();
    let mut spare_recorders = Vec::new();
    // It draws only on a terminal, and with no steady tick it starts no thread.
    let bar = if plan.console.json { ProgressBar::hidden() } else { ProgressBar::new(plan.jobs.len() as u64) };
    bar.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} modules").map_err(system_error)?);
    loop {
        while let Some(&(index, job)) = waiting.peek().filter(|_| running.len() < most) {
            let recorder = spare_recorders.pop().map_or_else(Recorder::shared, Ok).map_err(system_error)?;
            match Child::start(plan, job, Purpose::Transform, recorder) {
                Ok(child) => running.insert(child.pid, (index, child)),
                // Out of processes or descriptors: try again when one has ended.
                Err(_) if !running.is_empty() => {
                    spare_recorders.push(recorder);
                    break;
                }
                Err(error) => return Err(error),
            };
            waiting.next();
        }
        if running.is_empty() {
            bar.finish_and_clear();
            return Ok(());
        }
        let status = wait().map_err(system_error)?;
        let Some((index, child)) = status.pid().and_then(|pid| running.remove(&pid)) else { continue };
        let recorder = child.recorder;
        ended.insert(index, child.finish(plan, &plan.jobs[index], status));
        bar.inc(1);
        while let Some(next) = ended.remove(&statuses.len()) {
            let job = &plan.jobs[statuses.len()];
            let is_quiet = next.log.is_empty() && next.errors.is_empty();
            let report = || conclude(plan, job, next, recorder);
            statuses.push(if is_quiet { report() } else { bar.suspend(report) });
        }
        spare_recorders.push(recorder);
    }
}

/// Prints all that a job had to say, and returns its exit status.
fn conclude(plan: &Plan, job: &Job, mut ended: Ended, recorder: &'static Recorder) -> u8 {
    write_error_stream(&ended.log);
    if let Some(blamed) = blame(plan, job, &ended, recorder) {
        ended = blamed;
    }
    if let Some(expected) = &plan.flags.expect_failure {
        return u8::from(ended.errors.first().map(reproducer::signature).as_ref() != Some(expected));
    }
    if let Some(folder) = plan.flags.reproducer_dir.as_ref().filter(|_| !ended.errors.is_empty() && !ended.was_killed) {
        let saved = reproducer::save(plan, job, &ended, folder, recorder);
        ended.errors[0]
            .help
            .extend(saved.unwrap_or_else(|error| vec![format!("no reproducer: {}", error.diagnostic().message)]));
    }
    ended.errors.iter().for_each(|error| plan.console.print(error));
    match ended.errors.first().map(|error| error.kind) {
        None if ended.is_pipe_closed => CLOSED_PIPE_STATUS,
        None => 0,
        Some(Some(ErrorKind::Crash | ErrorKind::Panic)) => CRASH_STATUS as u8,
        Some(_) => 1,
    }
}

/// Broken IR shows late: in the final verification, or as a crash of some innocent pass. A replay that
/// verifies after each pass finds who broke it, at no cost to runs that succeed.
fn blame(plan: &Plan, job: &Job, ended: &Ended, recorder: &'static Recorder) -> Option<Ended> {
    let is_suspect = match ended.errors.first()?.kind? {
        ErrorKind::BrokenIr => true,
        ErrorKind::Crash | ErrorKind::Panic => ended.last_pass > 0 && ended.phase != trail::GENERATING_CODE,
        _ => false,
    };
    if !is_suspect || ended.was_killed || plan.flags.verify_each || plan.flags.disable_verify {
        return None;
    }
    let replay = Child::run(plan, job, Purpose::Blame, recorder).ok()?;
    (replay.errors.first()?.kind == Some(ErrorKind::BrokenIr)).then_some(replay)
}
