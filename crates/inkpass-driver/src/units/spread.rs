//! One job on its way through its workers, as their parent sees it. Only the parent uses the cache.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::HashSet;

use inkpass::{Diagnostic, Result, Severity};
use inkpass_device::{Image, Unit};
use tracing::debug;

use super::keys::{Key, Keys};
use super::made::{Division, Finished, Made};
use super::{Cache, Records, Units, settings};
use crate::child::Ended;
use crate::os;
use crate::recipe::Recipe;
use crate::task::{Stage, Step, Task};

/// What all the jobs of a run have in common.
pub(crate) struct Shared<'a> {
    units: &'a Units,
    /// Only a cache or a launcher needs them.
    keys: Option<Keys<'a>>,
    is_verbose: bool,
    has_stored: Cell<bool>,
    /// Why the cache could not be written.
    trouble: RefCell<Option<std::io::Error>>,
}

impl<'a> Shared<'a> {
    pub(crate) fn new(recipe: &'a Recipe) -> Result<Self> {
        let (units, device) = settings(recipe)?;
        let keys = (units.cache.is_some() || units.launcher.is_some()).then(|| Keys::new(recipe)).transpose()?;
        if units.cache.is_some() {
            os::survive_large_files();
        }
        Ok(Self { units, keys, is_verbose: device.verbose, has_stored: Cell::new(false), trouble: RefCell::new(None) })
    }

    fn may_reuse(&self) -> bool {
        self.keys.as_ref().is_some_and(Keys::are_complete)
    }

    fn cache(&self) -> Option<&Cache> {
        self.units.cache.as_ref().filter(|_| self.may_reuse())
    }

    fn store(&self, key: &Key, entry: &Ended) {
        let Some(cache) = self.cache() else { return };
        self.has_stored.set(true);
        if let Err(cause) = cache.put(key, entry) {
            self.trouble.replace(Some(cause));
        }
    }

    fn job_key(&self, task: &Task<'_>) -> Option<Key> {
        // A report is made of the units' records.
        self.cache().and(self.keys.as_ref()).filter(|_| task.job.report.is_none())?.of_job(task.input, task.libraries)
    }

    /// Tidies up after the last job, and returns a warning if the cache could not be written.
    pub(crate) fn finish(&self) -> Option<Diagnostic> {
        if let Some(launcher) = &self.units.launcher {
            // It stays if it has anything.
            drop(std::fs::remove_dir(&launcher.folder));
        }
        let cache = self.cache().filter(|_| self.has_stored.get())?;
        cache.prune();
        let cause = self.trouble.take()?;
        Some(Diagnostic::warning(format!("cannot write to the cache `{}`: {cause}", cache.folder.display())))
    }
}

pub(crate) struct Spread<'a> {
    shared: &'a Shared<'a>,
    job_key: Option<Key>,
    /// The job's files, if the cache has them.
    finished: Option<Finished>,
    division: Option<Division>,
    unit_keys: Vec<Key>,
    codes: Vec<Option<Image>>,
    /// What each worker said, in the order of their steps.
    said: std::collections::BTreeMap<Step, Ended>,
    reused: usize,
    pub(crate) records: Records,
}

impl<'a> Spread<'a> {
    /// Looks for the whole job in the cache.
    pub(crate) fn new(shared: &'a Shared<'a>, task: &Task<'_>) -> Self {
        let (finished, division, unit_keys, codes, said, records) = Default::default();
        let job_key = shared.job_key(task);
        let mut spread = Self { shared, job_key, finished, division, unit_keys, codes, said, reused: 0, records };
        if let Some(mut entry) = job_key.and_then(|key| shared.cache()?.get(&key))
            && let Some(Made::Finished(finished)) = entry.made.take()
        {
            debug!(input = task.name(), "the cache has the whole job");
            spread.finished = Some(finished);
            spread.said.insert(Step::Last, entry);
        }
        spread
    }

    pub(crate) fn units(&self) -> &[Unit] {
        self.division.as_ref().map_or(&[], |division| &division.units)
    }

    pub(crate) fn compiled(&self) -> usize {
        self.codes.iter().flatten().count()
    }

    pub(crate) fn stage(&self, step: Step) -> Stage<'_> {
        match (step, &self.division, &self.finished) {
            (_, _, Some(finished)) => Stage::Write(finished),
            (Step::First, ..) | (_, None, _) => Stage::Divide,
            (Step::Unit(index), Some(division), _) => {
                match self.shared.units.launcher.as_ref().zip(self.unit_keys.get(index)) {
                    Some((launcher, key)) => Stage::Launch(launcher, &division.units[index], key),
                    None => Stage::Unit(&division.units[index]),
                }
            }
            (Step::Last, Some(division), _) => Stage::Join(division, &self.codes, &self.records),
        }
    }

    /// Takes what a worker has made and said. Returns the steps that can now be taken, the most urgent last.
    pub(crate) fn advance(&mut self, task: &Task<'_>, step: Step, ended: &mut Ended) -> Result<Vec<Step>> {
        if let (Step::Unit(index), Some(Made::Unit(_)), true) = (step, &ended.made, ended.errors.is_empty())
            && let Some(key) = self.unit_keys.get(index)
        {
            self.shared.store(key, ended);
        }
        self.records.take(step, ended, false);
        let made = ended.made.take().filter(|_| ended.errors.is_empty());
        self.said.insert(step, ended.take_words());
        let mut steps = match (step, made) {
            (_, Some(Made::Division(division))) => self.divide(task, division)?,
            (Step::Unit(index), Some(Made::Unit(code))) => {
                self.codes[index] = Some(code);
                Vec::new()
            }
            (_, Some(Made::Finished(finished))) => {
                self.finish(task, finished);
                return Ok(Vec::new());
            }
            _ => return Ok(Vec::new()),
        };
        if self.compiled() == self.codes.len() {
            steps.push(Step::Last);
        }
        Ok(steps)
    }

    fn divide(&mut self, task: &Task<'_>, division: Division) -> Result<Vec<Step>> {
        self.codes = vec![None; division.units.len()];
        if let Some(keys) = &self.shared.keys {
            self.unit_keys = keys.of_units(&division.units, task.job.report.is_some())?;
        }
        for (index, key) in self.unit_keys.iter().enumerate().filter(|_| self.shared.may_reuse()) {
            let earlier = || {
                let entry = self.shared.units.launcher.as_ref()?.earlier(task.input, key)?;
                self.shared.store(key, &entry);
                Some(entry)
            };
            if let Some(mut entry) = self.shared.cache().and_then(|cache| cache.get(key)).or_else(earlier)
                && let Some(Made::Unit(code)) = entry.made.take()
            {
                self.codes[index] = Some(code);
                // The unit may have come from another input.
                for diagnostic in &mut entry.said {
                    diagnostic.input = Some(task.name());
                }
                self.records.take(Step::Unit(index), &mut entry, true);
                self.said.insert(Step::Unit(index), entry);
                self.reused += 1;
            }
        }
        let mut missing: Vec<_> = (0..self.codes.len()).filter(|&index| self.codes[index].is_none()).collect();
        missing.sort_by_key(|&index| (division.units[index].bitcode.len(), Reverse(index)));
        debug!(input = task.name(), units = self.codes.len(), missing = missing.len(), "divided");
        self.division = Some(division);
        Ok(missing.into_iter().map(Step::Unit).collect())
    }

    fn finish(&mut self, task: &Task<'_>, finished: Finished) {
        if let Some(launcher) = &self.shared.units.launcher {
            for key in &self.unit_keys {
                launcher.forget(task.input, key);
            }
        }
        // A file may have changed between the hashing and the worker that read it.
        if let Some(key) = self.job_key.filter(|&key| self.shared.job_key(task) == Some(key)) {
            self.shared.store(&key, &Ended { made: Some(Made::Finished(finished)), ..self.words() });
        }
    }

    /// All that the workers have said, errors apart. Units have copies of one helper, and say the same about each.
    fn words(&self) -> Ended {
        let (mut all, mut logs, mut diagnostics) = (Ended::default(), HashSet::new(), HashSet::new());
        for ended in self.said.values() {
            if logs.insert(&ended.log) {
                all.log.extend(&ended.log);
            }
            all.said.extend(ended.said.iter().filter(|it| !diagnostics.contains(&it.to_string())).cloned());
            diagnostics.extend(ended.said.iter().map(Diagnostic::to_string));
        }
        all
    }

    /// The same, and how much work was saved if the user wants to know.
    pub(crate) fn last_words(&self) -> Ended {
        let mut all = self.words();
        let (count, reused) = (self.codes.len(), self.reused);
        let (compiled, missing) = (self.compiled() - reused, count - self.compiled());
        let note = match &self.finished {
            Some(_) => "the cache has the whole image".to_owned(),
            None if missing > 0 => format!("units: {compiled} compiled, {reused} reused, {missing} not done"),
            None => format!("units: {compiled} compiled, {reused} reused"),
        };
        if self.shared.is_verbose && (count > 0 || self.finished.is_some()) {
            all.said.push(Diagnostic::new(Severity::Note, note));
        }
        all
    }
}
