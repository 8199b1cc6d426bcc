//! Hashes of all that decides a result. What is missing from one is a miscompile waiting to happen.

use std::fmt::Debug;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use inkpass::{CallStackLevel, ProfileAction, Result, Source, Validate};
use inkpass_device::{Format, Options, Unit};

use super::{Units, settings};
use crate::os;
use crate::recipe::Recipe;

pub(crate) type Key = blake3::Hash;

/// Each field has its length before it, so that none can run into the next.
#[derive(Clone, Default)]
struct Fields(blake3::Hasher);

impl Fields {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&bytes.len().to_le_bytes()).update(bytes);
        self
    }

    /// A derived `Debug` shows every field, so one that is added later is not forgotten here.
    fn value(&mut self, value: impl Debug) -> &mut Self {
        self.bytes(format!("{value:?}").as_bytes())
    }

    fn file(&mut self, path: &Path) -> io::Result<&mut Self> {
        let hash = blake3::Hasher::new().update_reader(File::open(path)?)?.finalize();
        Ok(self.bytes(hash.as_bytes()))
    }
}

pub(crate) struct Keys<'a> {
    recipe: &'a Recipe,
    units: &'a Units,
    device: &'a Options,
    /// The tool, and the options that bear on a unit.
    common: Fields,
}

impl<'a> Keys<'a> {
    pub(crate) fn new(recipe: &'a Recipe) -> Result<Self> {
        let (units, device) = settings(recipe)?;
        let mut common = Fields::default();
        settled(&mut common, recipe).map_err(|cause| {
            inkpass::Error::of_kind(
                inkpass::ErrorKind::Input,
                format!("cannot read the tool, or a file that an option names: {cause}"),
            )
        })?;
        let mut run_options = recipe.run_options.clone();
        (run_options.call_stack_level, run_options.threads) = (CallStackLevel::default(), None);
        // What these decide is in a unit's IR, or not in the unit at all.
        let mut late = device.clone();
        (late.lowering, late.spec_constants, late.verbose) = Default::default();
        (late.cuda_path, late.rocm_path, late.libclc_path) = Default::default();
        // A launcher's command has the paths of these in another form.
        let profile = &mut run_options.tuning.profile;
        (profile.remapping_file, profile.memory_file) = Default::default();
        if profile.action != ProfileAction::Instrument {
            profile.file.clear();
        }
        common.value((&units.optimizer, run_options, late));
        Ok(Self { recipe, units, device, common })
    }

    /// Whether equal keys mean equal results. A Rust pass may read anything, and validation is work that was asked for.
    pub(super) fn are_complete(&self) -> bool {
        self.units.optimizer.is_plain() && self.recipe.run_options.validate == Validate::Off
    }

    pub(crate) fn of_units(&self, units: &[Unit], has_report: bool) -> Result<Vec<Key>> {
        let mut common = self.common.clone();
        // An entry then holds the unit's part of the report, with what `ptxas` measures if it is there.
        if has_report {
            let mut measuring = self.device.clone();
            measuring.format = Format::Binary;
            let program = inkpass_device::finisher(&measuring).ok().flatten();
            let is_hashed = program.is_some_and(|path| common.file(&path).is_ok());
            common.value((&self.recipe.report_functions, is_hashed));
        }
        if units.iter().any(|unit| !unit.is_part)
            && let Some(path) = inkpass_device::finisher(self.device)?
        {
            common.file(&path).map_err(|cause| {
                inkpass::Error::of_kind(
                    inkpass::ErrorKind::Target,
                    format!("cannot read `{}`: {cause}", path.display()),
                )
            })?;
        }
        let key = |unit| {
            let bytes = rmp_serde::to_vec(unit).map_err(inkpass::Error::new)?;
            Ok(common.clone().value("unit").bytes(&bytes).0.finalize())
        };
        units.iter().map(key).collect()
    }

    /// The key of all that a job writes, from its files as they are now. None if passes of the user's have a say.
    pub(super) fn of_job(&self, input: &Source, libraries: &[std::borrow::Cow<'_, Source>]) -> Option<Key> {
        let pipeline = &self.recipe.pipeline;
        if !pipeline.is_plain() || !pipeline.to_string().is_empty() {
            return None;
        }
        let mut fields = self.common.clone();
        fields.value(("job", self.units.split, self.device, &self.recipe.load_options, libraries.len()));
        for source in [input].into_iter().chain(libraries.iter().map(AsRef::as_ref)) {
            fields.value(source.name()).bytes(&source.contents().ok()?);
        }
        for path in inkpass_device::vendor_files(self.device) {
            fields.value(&path).file(&path).ok()?;
        }
        Some(fields.0.finalize())
    }
}

/// The tool, LLVM's options, and the profiles.
fn settled(fields: &mut Fields, recipe: &Recipe) -> io::Result<()> {
    llvm_options(fields)?;
    let profile = &recipe.run_options.tuning.profile;
    fields.value([&profile.remapping_file, &profile.memory_file].map(|path| path.as_os_str().is_empty()));
    for path in profile.inputs() {
        fields.file(path)?;
    }
    fields.value(inkpass::llvm_version());
    match os::build_id() {
        Some(id) => fields.bytes(&id),
        None => fields.file(Path::new(os::OWN_PROGRAM))?,
    };
    Ok(())
}

/// Some name a file for LLVM to read, such as a profile.
fn llvm_options(fields: &mut Fields) -> io::Result<()> {
    for option in inkpass::process::llvm_options() {
        fields.value(&option);
        let Some(value) = option.as_bytes().splitn(2, |&byte| byte == b'=').nth(1) else { continue };
        let paths =
            value.split(|&byte| byte == b',').chain([value]).map(|it| Path::new(std::ffi::OsStr::from_bytes(it)));
        for path in paths.filter(|path| path.is_file()) {
            fields.file(path)?;
        }
    }
    Ok(())
}
