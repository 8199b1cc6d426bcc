//! The stages of a job that is compiled in units. A replay stops short of making anything.

use std::time::Instant;

use inkpass::inkwell::module::Module;
use inkpass::{LoadOptions, Result, Source};
use inkpass_device::{Build, Image, Split, Unit};

use super::Compilation;
use crate::output::Staged;
use crate::second_core;
use crate::task::Purpose;
use crate::trail::{self, Trail};
use crate::units::{self, Division, Finished, Made, Records};

impl Compilation<'_, '_> {
    pub(super) fn divide(&mut self) -> Result<Option<Made>> {
        let (units, device) = units::settings(self.recipe)?;
        inkpass_device::prepare_for_units(self.context)?;
        let (module, libraries) = self.read_in_time(Self::prepare)?;
        let module = Box::leak(Box::new(module));
        let mut build = Build::new(module, device)?;
        let pipeline = &self.recipe.pipeline;
        self.trail.enter(trail::RUNNING_PASSES);
        self.start_page(module);
        self.observed(|options, observers| {
            // Its result is verified below, and a crash before that is replayed with every check.
            let mut lowering = options.clone();
            lowering.verify_edits = false;
            build.lower(module, libraries, &lowering, observers)?;
            pipeline.run_with(module, &build.run_options(options), observers)
        })?;
        if self.purpose != Purpose::Compile {
            return self.verify(module).map(|()| None);
        }
        if let Some(page) = &mut self.reporter.page {
            page.finish(module);
        }
        self.reporter.check_followed(self.recipe.report_functions.as_ref());
        let units = self.verify_and_divide(module, &build, units.split)?;
        Ok(Some(Made::Division(Division { units, manifest: build.manifest(module)? })))
    }

    fn verify(&self, module: &Module<'_>) -> Result<()> {
        Trail::new(self.recorder).enter(trail::VERIFYING);
        if self.recipe.run_options.verify_output { inkpass::verify_result(module) } else { Ok(()) }
    }

    /// No unit can start before this ends, so an idle core takes the verifying and a share of the units.
    fn verify_and_divide(&self, module: &Module<'_>, build: &Build, split: Split) -> Result<Vec<Unit>> {
        let is_for_helper = |index: usize| index % 5 >= 3;
        let verifies = self.recipe.run_options.verify_output;
        let help = || {
            if verifies {
                inkpass::verify_result(module)?;
            }
            build.divide_some(module, split, is_for_helper)
        };
        let has_idle_core = self.task.is_alone && self.task.driver.limits.workers.is_none_or(|it| it.get() > 1);
        let helper = (has_idle_core && self.task.is_large()).then(|| second_core::begin(help)).flatten();
        if helper.is_none() {
            self.verify(module)?;
        }
        Trail::new(self.recorder).enter(trail::DIVIDING);
        let Some(helper) = helper else { return build.divide(module, split) };
        let mine = build.divide_some(module, split, |index| !is_for_helper(index));
        let theirs = helper.finish(help)?;
        Ok(mine?.into_iter().zip(theirs).filter_map(|(mine, theirs)| mine.or(theirs)).collect())
    }

    pub(super) fn compile_unit(&mut self, unit: &Unit) -> Result<Option<Made>> {
        let (units, device) = units::settings(self.recipe)?;
        let mut device = device.clone();
        device.verbose = false;
        self.trail.enter(trail::READING_UNIT);
        // It was verified before it was divided, and will be again. Its name is no part of its key, so it is fixed.
        let mut options = LoadOptions::default();
        options.verify = false;
        let (module, _) = Source::bytes("unit", &unit.bitcode[..]).load_with(self.context, &options)?;
        let module = Box::leak(Box::new(module));
        let build = Build::of_unit(module, &device, unit)?;
        self.trail.enter(trail::RUNNING_PASSES);
        self.start_page(module);
        self.observed(|options, observers| {
            units.optimizer.run_with(module, &build.run_options(options), observers)?;
            build.check(module, options, observers)
        })?;
        self.verify(module)?;
        if self.purpose != Purpose::Compile {
            return Ok(None);
        }
        if let Some(page) = &mut self.reporter.page {
            page.finish(module);
        }
        let mut image = self.emit(&build, module)?;
        self.reporter.report_all(&std::mem::take(&mut image.diagnostics));
        Ok(Some(Made::Unit(image)))
    }

    pub(super) fn join(
        &mut self,
        division: &Division,
        codes: &[Option<Image>],
        records: &Records,
    ) -> Result<Vec<Staged>> {
        let (_, device) = units::settings(self.recipe)?;
        self.trail.enter(trail::JOINING);
        if let Some(page) = &mut self.reporter.page {
            records.add_to(page);
        }
        let start = Instant::now();
        let (finished, said) = units::join(division, codes.iter().flatten().cloned().collect(), device)?;
        self.note_time("(joining)", start.elapsed());
        self.reporter.report_all(&said);
        if let Some(page) = &mut self.reporter.page {
            page.add_manifest(&finished.manifest);
        }
        let staged = self.write_finished(&finished)?;
        self.reporter.hand_on(Made::Finished(finished))?;
        Ok(staged)
    }

    pub(super) fn write_finished(&mut self, finished: &Finished) -> Result<Vec<Staged>> {
        self.trail.enter(trail::WRITING);
        if self.purpose == Purpose::Compile { units::stage(self.task, finished) } else { Ok(Vec::new()) }
    }
}
