//! What one worker is to do.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use inkpass::Source;
use inkpass_device::{Image, Unit};
use inkpass_report::Report;

use crate::claims::Claims;
use crate::driver::Driver;
use crate::job::Job;
use crate::units::{Division, Finished, Key, Launcher, Records};

/// A stage of a job, with its sources in a form that can be read again: a failure is replayed.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) driver: &'a Driver,
    pub(crate) job: &'a Job,
    pub(crate) claims: &'a Claims<'a>,
    pub(crate) stage: Stage<'a>,
    pub(crate) input: &'a Source,
    pub(crate) validate_against: Option<&'a Source>,
    pub(crate) libraries: &'a [Cow<'a, Source>],
    /// What is left of the timeout.
    pub(crate) time_left: Option<Duration>,
    /// Whether it is of the only job, and so has the other cores and standard error to itself.
    pub(crate) is_alone: bool,
}

impl<'a> Task<'a> {
    /// The whole of a job whose input is no stream.
    pub(crate) fn new(driver: &'a Driver, job: &'a Job, claims: &'a Claims<'a>) -> Self {
        let (stage, input, time_left) = (Stage::Whole, &job.input, driver.limits.timeout);
        Self { driver, job, claims, stage, input, validate_against: None, libraries: &[], time_left, is_alone: false }
    }

    pub(crate) fn name(&self) -> String {
        self.input.name().display().to_string()
    }

    pub(crate) fn empty_report(&self) -> Report {
        let recipe = &self.driver.recipe;
        let parts = [Some(&recipe.pipeline), recipe.units.as_ref().map(|units| &units.optimizer)];
        let parts: Vec<_> = parts.iter().flatten().map(ToString::to_string).filter(|it| !it.is_empty()).collect();
        let mut report = Report::new(&self.name(), &parts.join(","), &recipe.targets);
        if let Some(functions) = &recipe.report_functions {
            report.follow(functions);
        }
        report
    }

    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.stage, Stage::Whole)
    }

    /// The bytes of IR that it reads, if it reads any.
    pub(crate) fn size(&self) -> Option<u64> {
        match self.stage {
            Stage::Whole | Stage::Divide => Some(self.input.size()),
            Stage::Unit(unit) => Some(unit.bitcode.len() as u64),
            Stage::Launch(..) | Stage::Join(..) | Stage::Write(_) => None,
        }
    }

    /// Whether the input is large enough to repay a huge page or a fork.
    pub(crate) fn is_large(&self) -> bool {
        self.size() >= Some(64 << 10)
    }
}

/// Which of a job's workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    First,
    Unit(usize),
    Last,
}

/// How much of a job a worker does.
#[derive(Clone, Copy)]
pub(crate) enum Stage<'a> {
    Whole,
    /// Read, lower, run the recipe's pipeline, and divide into units.
    Divide,
    /// Optimize and compile a unit.
    Unit(&'a Unit),
    /// Have the launcher do that.
    Launch(&'a Launcher, &'a Unit, &'a Key),
    /// Put the units' code together, and write it.
    Join(&'a Division, &'a [Option<Image>], &'a Records),
    /// Write what the cache had.
    Write(&'a Finished),
}

/// Why a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose<'a> {
    Compile,
    /// After a failure: verify after each pass, and write nothing.
    Blame,
    /// After a failure: save the IR as it is before the pass with this number, and stop.
    Capture(u64, &'a Path),
}
