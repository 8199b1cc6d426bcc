//! Compiles one module's kernels in many workers: a first divides it, one compiles each unit, and a last joins them.

mod cache;
mod files;
mod keys;
mod launcher;
mod made;
mod pages;
mod record;
mod spread;

use inkpass::{Error, ErrorKind, Pipeline, Result};
use inkpass_device::{Options, Split};

pub use self::cache::Cache;
pub(crate) use self::files::stage;
pub(crate) use self::keys::Key;
pub use self::launcher::Launcher;
pub(crate) use self::launcher::launch;
pub(crate) use self::made::{Division, Finished, Made, join};
pub(crate) use self::pages::Records;
pub(crate) use self::spread::{Shared, Spread};
use crate::job::{Job, is_standard_stream};
use crate::recipe::{Product, Recipe};

/// How an image is compiled in [units](inkpass_device::Unit), each in a worker of its own.
///
/// The image is the same however many workers there are, and with any cache and launcher. A job then has no file
/// of remarks and no trace, as each of those follows one module through one process.
#[derive(Clone)]
#[non_exhaustive]
pub struct Units {
    /// What each unit goes through, such as `default<O2>`. [`Recipe::pipeline`] runs before, on the whole module.
    ///
    /// Results are kept only if it is [plain](Pipeline::is_plain) and nothing is validated.
    pub optimizer: Pipeline,
    /// With [`Split::Kernel`], a job's output `STEM.EXT` stands for a file `STEM.KERNEL.EXT` for each kernel.
    ///
    /// Those appear one by one once all are compiled, and last the manifest, which says where each kernel is.
    pub split: Split,
    /// Where results are kept for later runs.
    pub cache: Option<Cache>,
    /// What runs each unit, in place of a worker here.
    pub launcher: Option<Launcher>,
}

impl Units {
    /// One image, made here, with no cache.
    pub fn new(optimizer: Pipeline) -> Self {
        Self { optimizer, split: Split::None, cache: None, launcher: None }
    }
}

/// What a recipe with units must have.
pub(crate) fn settings(recipe: &Recipe) -> Result<(&Units, &Options)> {
    let both = recipe.units.as_ref().zip(recipe.device.as_ref()).filter(|_| matches!(recipe.product, Product::Image));
    both.ok_or_else(|| usage("units need `Recipe::units`, `Recipe::device` and `Product::Image`"))
}

/// Refuses what cannot be done in units.
pub(crate) fn check(recipe: &Recipe, jobs: &[Job]) -> Result<()> {
    let (units, _) = settings(recipe)?;
    for job in jobs {
        if job.remarks.is_some() || job.trace.is_some() || job.validate_against.is_some() {
            return Err(usage("a job in units has no remarks, trace or module to compare with"));
        }
        if units.split == Split::Kernel && job.output.as_deref().is_some_and(is_standard_stream) {
            return Err(usage("an image for each kernel cannot go to standard output"));
        }
    }
    Ok(())
}

fn usage(message: &str) -> Error {
    Error::of_kind(ErrorKind::Usage, message)
}
