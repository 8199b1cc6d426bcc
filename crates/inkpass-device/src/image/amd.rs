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

#[derive(Default, Deserialize)]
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
    measure_object(&image, manifest);
    Ok(image)
}

/// Gives `manifest` the figures in the metadata of an object or a code object.
pub(super) fn measure_object(elf: &[u8], manifest: &mut Manifest) {
    let metadata = notes::metadata(elf).and_then(|bytes| rmp_serde::from_slice::<Metadata>(bytes).ok());
    note_figures(&metadata.map(|it| it.kernels).unwrap_or_default(), manifest);
}

/// The same from assembly, where the metadata is YAML with a kernel's keys at one depth.
pub(super) fn measure_assembly(assembly: &[u8], manifest: &mut Manifest) {
    let mut kernels = Vec::<Kernel>::new();
    for line in String::from_utf8_lossy(assembly).lines().skip_while(|&line| line != "amdhsa.kernels:") {
        if line.starts_with("  - ") {
            kernels.push(Kernel::default());
        }
        let entry = line.get(4..).and_then(|rest| rest.split_once(':'));
        let (Some(kernel), Some((key, value))) = (kernels.last_mut(), entry) else { continue };
        let number = value.trim().parse().unwrap_or(0);
        match key {
            ".name" => value.trim().trim_matches('\'').clone_into(&mut kernel.name),
            ".vgpr_count" => kernel.vector_registers = number,
            ".sgpr_count" => kernel.scalar_registers = number,
            ".vgpr_spill_count" => kernel.vector_spills = number,
            ".sgpr_spill_count" => kernel.scalar_spills = number,
            ".private_segment_fixed_size" => kernel.stack_bytes = number,
            ".group_segment_fixed_size" => kernel.shared_bytes = number,
            _ => {}
        }
    }
    note_figures(&kernels, manifest);
}

fn note_figures(kernels: &[Kernel], manifest: &mut Manifest) {
    let by_name: FxHashMap<_, _> = kernels.iter().map(|kernel| (kernel.name.as_str(), kernel)).collect();
    manifest.for_each_kernel_mut(|kernel| {
        let Some(compiled) = by_name.get(kernel.name.as_str()) else { return };
        kernel.resources.registers = Some(compiled.vector_registers);
        kernel.resources.scalar_registers = Some(compiled.scalar_registers);
        kernel.resources.spill_bytes = Some(4 * (compiled.vector_spills + compiled.scalar_spills));
        kernel.resources.stack_bytes = Some(compiled.stack_bytes);
        kernel.static_shared_memory = Some(compiled.shared_bytes);
    });
}
