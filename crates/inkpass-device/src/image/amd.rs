//! A code object, through `lld`. The loader takes only a shared object, and the back end writes a relocatable one.

use std::path::Path;

use inkpass::{Diagnostic, Error, ErrorKind, Result};
use inkpass_gpu::Manifest;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{notes, program};

/// The part of a code object's metadata that the manifest repeats.
#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    #[serde(rename = ".name")]
    name: String,
    #[serde(rename = ".vgpr_count")]
    vector_registers: u64,
    #[serde(rename = ".sgpr_count")]
    scalar_registers: u64,
    #[serde(rename = ".vgpr_spill_count")]
    vector_spills: u64,
    #[serde(rename = ".sgpr_spill_count")]
    scalar_spills: u64,
    #[serde(rename = ".private_segment_fixed_size")]
    stack_bytes: u64,
    #[serde(rename = ".group_segment_fixed_size")]
    shared_bytes: u64,
}

pub(super) fn link(
    lld: &Path,
    mut objects: Vec<Vec<u8>>,
    manifest: &mut Manifest,
    said: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>> {
    if objects.len() > 1 && notes::gather(&mut objects).is_none() {
        return Err(Error::of_kind(ErrorKind::Target, "a part of the image is no object with AMD's metadata"));
    }
    let inputs: Vec<_> =
        (0..).zip(&objects).map(|(number, object)| (format!("kernels{number}.o"), &object[..])).collect();
    let (image, report) = program::run(lld, &["-shared", "--no-undefined", "--threads=1"], &inputs)?;
    said.extend(report.lines().map(Diagnostic::warning));
    let metadata = notes::metadata(&image).and_then(|bytes| rmp_serde::from_slice::<Metadata>(bytes).ok());
    let kernels = metadata.map(|it| it.kernels).unwrap_or_default();
    let by_name: FxHashMap<_, _> = kernels.iter().map(|kernel| (kernel.name.as_str(), kernel)).collect();
    manifest.for_each_kernel_mut(|kernel| {
        let Some(compiled) = by_name.get(kernel.name.as_str()) else { return };
        kernel.resources.registers = Some(compiled.vector_registers);
        kernel.resources.scalar_registers = Some(compiled.scalar_registers);
        kernel.resources.spill_bytes = Some(4 * (compiled.vector_spills + compiled.scalar_spills));
        kernel.resources.stack_bytes = Some(compiled.stack_bytes);
        kernel.static_shared_memory = Some(compiled.shared_bytes);
    });
    Ok(image)
}
