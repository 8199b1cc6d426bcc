//! The stages of a job that is compiled in units. A replay stops short of making anything.

use inkpass::{LoadOptions, Result, Source};
use inkpass_device::{Build, Image, Unit};

use super::Compilation;
use crate::output::Staged;
use crate::task::Purpose;
use crate::units::{self, Division, Finished, Made};
use crate::{trail, verification};

impl Compilation<'_, '_> {
    pub(super) fn divide(&mut self) -> Result<Option<Made>> {
        let (units, device) = units::settings(self.recipe)?;
        inkpass_device::prepare_for_units(self.context)?;
        let (module, libraries) = self.read_in_time(Self::prepare)?;
        let module = Box::leak(Box::new(module));
        let mut build = Build::new(module, device)?;
        let pipeline = &self.recipe.pipeline;
        self.trail.enter(trail::RUNNING_PASSES);
        self.observed(|options, observers| {
            build.lower(module, libraries, options, observers)?;
            pipeline.run_with(module, &build.run_options(options), observers)
        })?;
        let mut second_core = None;
        if self.recipe.run_options.verify_output {
            self.trail.enter(trail::VERIFYING);
            let has_idle_core = self.task.is_alone && self.task.driver.limits.workers.is_none_or(|it| it.get() > 1);
            let aside = has_idle_core && self.purpose == Purpose::Compile && self.task.is_large();
            second_core = verification::begin(module, aside)?;
        }
        if self.purpose != Purpose::Compile {
            return Ok(None);
        }
        self.trail.enter(trail::DIVIDING);
        let division = Division { manifest: build.manifest(module)?, units: build.divide(module, units.split)? };
        if let Some(pending) = second_core {
            pending.finish(module)?;
        }
        Ok(Some(Made::Division(division)))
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
        self.observed(|options, observers| {
            units.optimizer.run_with(module, &build.run_options(options), observers)?;
            build.check(module, options, observers)
        })?;
        if self.recipe.run_options.verify_output {
            self.trail.enter(trail::VERIFYING);
            inkpass::verify_result(module)?;
        }
        if self.purpose != Purpose::Compile {
            return Ok(None);
        }
        self.trail.enter(trail::GENERATING_CODE);
        let mut image = self.observed(|options, observers| build.emit(module, options, observers))?;
        self.reporter.report_all(&std::mem::take(&mut image.diagnostics));
        Ok(Some(Made::Unit(image)))
    }

    pub(super) fn join(&mut self, division: &Division, codes: &[Option<Image>]) -> Result<Vec<Staged>> {
        let (_, device) = units::settings(self.recipe)?;
        self.trail.enter(trail::JOINING);
        let (finished, said) = units::join(division, codes.iter().flatten().cloned().collect(), device)?;
        self.reporter.report_all(&said);
        let staged = self.write_finished(&finished)?;
        self.reporter.hand_on(Made::Finished(finished))?;
        Ok(staged)
    }

    pub(super) fn write_finished(&mut self, finished: &Finished) -> Result<Vec<Staged>> {
        self.trail.enter(trail::WRITING);
        if self.purpose == Purpose::Compile { units::stage(self.task, finished) } else { Ok(Vec::new()) }
    }
}
