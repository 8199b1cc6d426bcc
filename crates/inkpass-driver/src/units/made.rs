//! What the workers of one image hand on.

use inkpass::{Diagnostic, Result, Severity};
use inkpass_device::{Image, Options, Unit};
use inkpass_gpu::Manifest;
use serde::{Deserialize, Serialize};

use crate::child::Ended;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Made {
    Division(Division),
    /// One unit's code.
    Unit(Image),
    /// How a unit ended where the launcher ran it.
    Launched(Box<Ended>),
    Finished(Finished),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Division {
    pub(crate) units: Vec<Unit>,
    pub(crate) manifest: Manifest,
}

/// All that a job writes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Finished {
    pub(crate) images: Vec<Loadable>,
    pub(crate) manifest: Manifest,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Loadable {
    pub(crate) kernels: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

/// Puts together the code of all units, and gives what there is to say about that.
pub(crate) fn join(division: &Division, codes: Vec<Image>, options: &Options) -> Result<(Finished, Vec<Diagnostic>)> {
    let mut manifest = division.manifest.clone();
    if division.units.iter().any(|unit| unit.is_part) {
        let Image { bytes, manifest, diagnostics, .. } = inkpass_device::join(codes, manifest, options)?;
        return Ok((Finished { images: vec![Loadable { kernels: Vec::new(), bytes }], manifest }, diagnostics));
    }
    manifest.update_kernels(codes.iter().flat_map(|code| code.manifest.kernels.iter().cloned()));
    let pairs = division.units.iter().zip(codes);
    let images = pairs.map(|(unit, code)| Loadable { kernels: unit.kernels.clone(), bytes: code.bytes }).collect();
    // Units are never verbose, or that would be part of their keys.
    let finisher = inkpass_device::finisher(options)?.filter(|_| options.verbose);
    let note = finisher.map(|path| Diagnostic::new(Severity::Note, format!("using `{}`", path.display())));
    Ok((Finished { images, manifest }, Vec::from_iter(note)))
}
