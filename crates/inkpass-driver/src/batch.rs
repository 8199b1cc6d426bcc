//! Checks a run as a whole, and gets its jobs ready for their workers.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use inkpass::{Error, ErrorKind, Result, Source};
use tracing::debug;

use crate::child::most_at_once;
use crate::console::Console;
use crate::driver::Driver;
use crate::ending::Ending;
use crate::flow::Flow;
use crate::job::Job;
use crate::output::remove_report;
use crate::schedule::Pool;
use crate::task::Task;
use crate::units::{self, Shared};
use crate::{claims, input, os};

/// A job's sources in a form that can be read again, and what waiting for them has left of the timeout.
struct Received<'a> {
    input: Cow<'a, Source>,
    validate_against: Option<Cow<'a, Source>>,
    time_left: Option<Duration>,
}

impl Driver {
    /// Runs `jobs`, the largest first, and returns how each ended. All that they say goes to `console`.
    ///
    /// An `Err` is of the run as a whole, and has not been printed: an output would replace an input or another
    /// output, a folder cannot be made, a library that is a pipe cannot be read, or no process can be started.
    pub fn run(&self, jobs: &[Job], console: &mut dyn Console) -> Result<Vec<Ending>> {
        for path in jobs.iter().filter_map(|job| job.report.as_ref()) {
            remove_report(path);
        }
        let in_units = self.recipe.units.as_ref();
        if in_units.is_some() {
            units::check(&self.recipe, jobs)?;
        }
        let mut claims = claims::check(self, jobs)?;
        if self.make_folders()? {
            // Only now can links and `..` be followed through them.
            claims = claims::check(self, jobs)?;
        }
        let receive = |library| input::receive(library, self.limits.timeout, console);
        let libraries = self.recipe.libraries.iter().map(receive).collect::<Result<Vec<_>>>()?;
        let received: Vec<_> = jobs.iter().map(|job| self.receive(job, console)).collect();
        let shared = in_units.map(|_| Shared::new(&self.recipe)).transpose()?;
        let mut flows = Vec::new();
        for (job, received) in jobs.iter().zip(&received) {
            flows.push(received.as_ref().map_err(|error| error.diagnostic().clone()).map(|received| {
                let task = Task {
                    input: &received.input,
                    validate_against: received.validate_against.as_deref(),
                    libraries: &libraries,
                    time_left: received.time_left,
                    is_alone: jobs.len() == 1,
                    ..Task::new(self, job, &claims)
                };
                Flow::new(task, shared.as_ref())
            }));
        }
        let endings = self.pool(jobs.len()).run(&mut flows, console);
        if let Some(warning) = shared.as_ref().and_then(Shared::finish) {
            let text = console.render(&warning);
            console.print(text.as_bytes());
        }
        endings
    }

    fn pool(&self, jobs: usize) -> Pool {
        let units = self.recipe.units.as_ref();
        if jobs == 1 && units.is_none() {
            return Pool::new(1, None);
        }
        let wanted = self.limits.workers.or(std::thread::available_parallelism().ok());
        let workers = wanted.map_or(1, usize::from).min(most_at_once());
        // make shares out this machine's cores, and a launcher's work is not on them.
        let jobserver = os::jobserver().filter(|_| units.is_none_or(|units| units.launcher.is_none()));
        debug!(jobs, workers, has_jobserver = jobserver.is_some(), "running");
        Pool::new(workers, jobserver)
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

    fn receive<'a>(&self, job: &'a Job, console: &dyn Console) -> Result<Received<'a>> {
        let since = Instant::now();
        let input = input::receive(&job.input, self.limits.timeout, console)?;
        let other = job.validate_against.as_ref().map(|other| input::receive(other, self.limits.timeout, console));
        let time_left = self.limits.timeout.map(|limit| limit.saturating_sub(since.elapsed()));
        Ok(Received { input, validate_against: other.transpose()?, time_left })
    }
}
