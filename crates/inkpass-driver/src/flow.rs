//! The workers that one job takes, and what came of them.

use std::collections::BTreeMap;
use std::time::Instant;

use inkpass::{Diagnostic, ErrorKind, Observer, Validation};

use crate::child::Ended;
use crate::output::write_file;
use crate::task::{Stage, Step, Task};
use crate::units::{Made, Shared, Spread};

/// How many kernels of a unit, and how many units, an error names.
const MOST_NAMED: usize = 5;

pub(crate) struct Flow<'a> {
    task: Task<'a>,
    shared: Option<&'a Shared<'a>>,
    spread: Option<Spread<'a>>,
    began: Option<Instant>,
    /// The most urgent is last.
    waiting: Vec<Step>,
    running: usize,
    /// What its only worker said, if it is not in units.
    words: Ended,
    validation: BTreeMap<Step, Validation>,
    failures: BTreeMap<Step, Ended>,
}

/// How a job ended, before anyone has looked into its failure.
pub(crate) struct Outcome {
    pub(crate) words: Ended,
    pub(crate) validation: Validation,
    /// In the order of their steps.
    pub(crate) failures: Vec<(Step, Ended)>,
}

impl<'a> Flow<'a> {
    /// With `shared`, the job is compiled in units.
    pub(crate) fn new(task: Task<'a>, shared: Option<&'a Shared<'a>>) -> Self {
        let (spread, began, running, words, validation, failures) = Default::default();
        Self { task, shared, spread, began, waiting: vec![Step::First], running, words, validation, failures }
    }

    pub(crate) fn size(&self) -> u64 {
        self.task.input.size()
    }

    pub(crate) fn has_work(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.waiting.is_empty() && self.running == 0
    }

    /// How many of its units have ended, and how many it has.
    pub(crate) fn progress(&self) -> (usize, usize) {
        self.spread.as_ref().map_or((0, 0), |spread| (spread.compiled() + self.failures.len(), spread.units().len()))
    }

    /// Takes the next step, which starts the job's clock.
    pub(crate) fn take(&mut self) -> Option<Step> {
        let step = self.waiting.pop()?;
        if self.began.is_none() {
            self.began = Some(Instant::now());
            self.spread = self.shared.map(|shared| Spread::new(shared, &self.task));
        }
        self.running += 1;
        Some(step)
    }

    /// For a step whose worker could not be started.
    pub(crate) fn put_back(&mut self, step: Step) {
        self.waiting.push(step);
        self.running -= 1;
        if step == Step::First {
            self.began = None;
        }
    }

    pub(crate) fn task(&self, step: Step) -> Task<'_> {
        let Some(spread) = &self.spread else { return self.task };
        let spent = self.began.map(|began| began.elapsed()).unwrap_or_default();
        Task {
            stage: spread.stage(step),
            time_left: self.task.time_left.map(|it| it.saturating_sub(spent)),
            ..self.task
        }
    }

    /// The task that fails as `step` did: here, and with all the time that the job had.
    pub(crate) fn replay(&self, step: Step) -> Task<'_> {
        let stage = match self.task(step).stage {
            Stage::Launch(_, unit, _) => Stage::Unit(unit),
            stage => stage,
        };
        Task { stage, ..self.task }
    }

    pub(crate) fn record(&mut self, step: Step, mut ended: Ended) {
        self.running -= 1;
        if let Some(Made::Launched(far)) = ended.made.take_if(|made| matches!(made, Made::Launched(_))) {
            ended = *far;
        }
        self.validation.insert(step, std::mem::take(&mut ended.validation));
        match &mut self.spread {
            Some(spread) => match spread.advance(&self.task, step, &mut ended) {
                Ok(steps) => self.waiting.extend(steps),
                Err(error) => ended.errors.push(error.diagnostic().clone()),
            },
            None => self.words = ended.take_words(),
        }
        if ended.errors.iter().any(|error| error.kind == Some(ErrorKind::Timeout)) {
            self.waiting.clear();
        }
        if !ended.errors.is_empty() || ended.is_pipe_closed {
            self.failures.insert(step, ended);
        }
    }

    pub(crate) fn outcome(&mut self) -> Outcome {
        let mut validation = Validation::default();
        for more in std::mem::take(&mut self.validation).into_values() {
            validation.append(more);
        }
        let words = self.spread.as_ref().map_or_else(|| self.words.take_words(), Spread::last_words);
        Outcome { words, validation, failures: std::mem::take(&mut self.failures).into_iter().collect() }
    }

    /// Writes the report of a job in units that has failed, if its last worker has not.
    pub(crate) fn report_failure(&self, errors: &[Diagnostic]) {
        let Some((spread, path)) = self.spread.as_ref().zip(self.task.job.report.as_ref()) else { return };
        if spread.records.is_empty() || (!spread.units().is_empty() && spread.compiled() == spread.units().len()) {
            return;
        }
        let mut page = self.task.empty_report();
        spread.records.add_to(&mut page);
        // A worker that dies leaves no record of it.
        if !page.has_failed() {
            for error in errors {
                page.diagnostic(error);
            }
        }
        // The run has an error to show already.
        drop(write_file(path, page.to_html().as_bytes()));
    }

    /// Frees the code of a job that has been reported.
    pub(crate) fn release(&mut self) {
        self.spread = None;
    }

    /// Each distinct error of `failures` once, with the units that it is in.
    pub(crate) fn errors(&self, failures: Vec<(Step, Ended)>) -> Vec<Diagnostic> {
        let units = self.spread.as_ref().map_or(&[][..], Spread::units);
        let (mut errors, mut places) = (Vec::<(Diagnostic, Vec<usize>)>::new(), std::collections::HashMap::new());
        for (step, ended) in failures {
            for error in ended.errors {
                let Step::Unit(index) = step else {
                    errors.push((error, Vec::new()));
                    continue;
                };
                let place = *places.entry(format!("{error:?}")).or_insert(errors.len());
                if place == errors.len() {
                    errors.push((error, Vec::new()));
                }
                errors[place].1.push(index);
            }
        }
        for (error, indices) in &mut errors {
            if units.len() > 1 || error.kind == Some(ErrorKind::Launcher) {
                indices.dedup();
                let named = indices.iter().take(MOST_NAMED).map(|&index| describe(&units[index].kernels));
                let is_cut = indices.len() > MOST_NAMED;
                error.help.splice(
                    0..0,
                    named.chain(is_cut.then(|| format!("it happened in {} units in all", indices.len()))),
                );
            }
        }
        errors.into_iter().map(|(error, _)| error).collect()
    }
}

fn describe(kernels: &[String]) -> String {
    let names: Vec<_> = kernels.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    match kernels.len() {
        0 => "it happened in the unit that has no kernel".to_owned(),
        1 => format!("it happened in the unit of kernel {}", names[0]),
        count if count > MOST_NAMED => {
            format!("it happened in the unit of kernels {} and {} more", names.join(", "), count - MOST_NAMED)
        }
        _ => format!("it happened in the unit of kernels {}", names.join(", ")),
    }
}
