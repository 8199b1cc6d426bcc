//! Runs each job in a worker of its own, and reports on them in their own order.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Instant;

use inkpass::{Error, ErrorKind, Result, Source};
use tracing::debug;

use crate::child::{Child, Ended, most_at_once, system_error};
use crate::console::Console;
use crate::driver::Driver;
use crate::ending::{Ending, Status};
use crate::job::Job;
use crate::os::{self, Recorder};
use crate::output::remove_report;
use crate::task::{Purpose, Task};
use crate::{claims, input, reproducer, trail};

impl Driver {
    /// Runs `jobs`, the largest first, and returns how each ended. All that they say goes to `console`.
    ///
    /// An `Err` is of the run as a whole, and has not been printed: an output would replace an input or another
    /// output, a folder cannot be made, a library that is a pipe cannot be read, or no process can be started.
    pub fn run(&self, jobs: &[Job], console: &mut dyn Console) -> Result<Vec<Ending>> {
        for path in jobs.iter().filter_map(|job| job.report.as_ref()) {
            remove_report(path);
        }
        claims::check(self, jobs)?;
        if self.make_folders()? {
            // Only now can links and `..` be followed through them.
            claims::check(self, jobs)?;
        }
        let receive = |library| input::receive(library, self.limits.timeout, console);
        let libraries = self.recipe.libraries.iter().map(receive).collect::<Result<Vec<_>>>()?;
        let tasks: Vec<_> = jobs.iter().map(|job| self.task(job, &libraries, jobs.len() == 1, console)).collect();
        let workers = match self.limits.workers {
            _ if jobs.len() == 1 => 1,
            wanted => wanted.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(most_at_once()),
        };
        debug!(jobs = jobs.len(), workers, "running");
        schedule(&tasks, workers, console)
    }

    /// Returns whether any was missing.
    fn make_folders(&self) -> Result<bool> {
        let mut has_made = false;
        for folder in self.folders.iter().chain(self.reproducers.as_ref().map(|it| &it.folder)) {
            has_made |= !folder.is_dir();
            std::fs::create_dir_all(folder).map_err(|cause| {
                Error::of_kind(ErrorKind::Output, format!("cannot make the folder `{}`: {cause}", folder.display()))
            })?;
        }
        Ok(has_made)
    }

    fn task<'a>(
        &'a self,
        job: &'a Job,
        libraries: &'a [Cow<'a, Source>],
        is_alone: bool,
        console: &dyn Console,
    ) -> Result<Task<'a>> {
        let since = Instant::now();
        let input = input::receive(&job.input, self.limits.timeout, console)?;
        let other = job.validate_against.as_ref().map(|other| input::receive(other, self.limits.timeout, console));
        let time_left = self.limits.timeout.map(|limit| limit.saturating_sub(since.elapsed()));
        Ok(Task { driver: self, job, input, validate_against: other.transpose()?, libraries, time_left, is_alone })
    }
}

/// A task is an `Err` if its input never came.
fn schedule(tasks: &[Result<Task<'_>>], workers: usize, console: &mut dyn Console) -> Result<Vec<Ending>> {
    let mut order: Vec<_> = (0..).zip(tasks).filter_map(|(index, task)| Some((index, task.as_ref().ok()?))).collect();
    order.sort_by_cached_key(|(_, task)| Reverse(task.input.size()));
    let mut count = tasks.len() - order.len();
    let mut waiting = order.into_iter().peekable();
    let (mut running, mut ended) = (HashMap::new(), HashMap::new());
    let mut endings = Vec::new();
    let mut spare_recorders = Vec::new();
    let mut last_recorder = None;
    loop {
        // Says what can be said so far. A replay borrows the recorder of the worker that has just ended.
        while let Some(task) = tasks.get(endings.len()) {
            endings.push(match (task, ended.remove(&endings.len()).zip(last_recorder)) {
                (Ok(task), Some((next, recorder))) => conclude(task, next, recorder, console),
                (Ok(_), None) => break,
                (Err(error), _) => {
                    report(Ended { errors: vec![error.diagnostic().clone()], ..Ended::default() }, console)
                }
            });
        }
        spare_recorders.extend(last_recorder);
        while let Some(&(index, task)) = waiting.peek().filter(|_| running.len() < workers) {
            let recorder = spare_recorders.pop().map_or_else(Recorder::shared, Ok).map_err(system_error)?;
            match Child::start(task, Purpose::Compile, recorder, console) {
                Ok(child) => running.insert(child.pid, (index, task, child)),
                Err(cause) if !running.is_empty() => {
                    debug!(%cause, "out of processes or descriptors until a worker ends");
                    spare_recorders.push(recorder);
                    break;
                }
                Err(cause) => return Err(system_error(cause)),
            };
            waiting.next();
        }
        if running.is_empty() {
            return Ok(endings);
        }
        let ((index, task, child), status) = loop {
            let (pid, status) = os::wait_for_any().map_err(system_error)?;
            if let Some(worker) = running.remove(&pid) {
                break (worker, status);
            }
        };
        last_recorder = Some(child.recorder);
        ended.insert(index, child.finish(task, status, console));
        count += 1;
        console.progress(count, tasks.len());
    }
}

/// Looks into a failure, and prints all that the job had to say.
fn conclude(task: &Task<'_>, mut ended: Ended, recorder: &'static Recorder, console: &mut dyn Console) -> Ending {
    if !ended.log.is_empty() {
        console.print(&ended.log);
    }
    if let Some(blamed) = blame(task, &ended, recorder, console) {
        ended = Ended { validation: ended.validation, ..blamed };
    }
    if let Some(is_expected) = reproducer::is_expected(ended.errors.first()) {
        let status = if is_expected { Status::Success } else { Status::Failure };
        return Ending { status, errors: Vec::new(), validation: ended.validation };
    }
    if let Some(reproducers) = &task.driver.reproducers
        && !ended.errors.is_empty()
        && !ended.was_killed
    {
        let saved = reproducer::save(reproducers, task, &ended, recorder, console);
        let help = saved.unwrap_or_else(|error| vec![format!("no reproducer: {}", error.diagnostic().message)]);
        ended.errors[0].help.extend(help);
    }
    report(ended, console)
}

fn report(Ended { errors, validation, is_pipe_closed, .. }: Ended, console: &mut dyn Console) -> Ending {
    for error in &errors {
        let text = console.render(error);
        console.print(text.as_bytes());
    }
    let status = match errors.first() {
        Some(error) => Status::of(error),
        None if is_pipe_closed => Status::ClosedPipe,
        None => Status::Success,
    };
    Ending { status, errors, validation }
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
