//! A code object, through `lld`. The loader takes only a shared object, and the back end writes a relocatable one.

use std::path::Path;

use inkpass::{Diagnostic, Result};
use inkpass_gpu::Manifest;
use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::program;

const NT_AMDGPU_METADATA: u32 = 32;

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

pub(super) fn link(lld: &Path, object: &[u8], manifest: &mut Manifest, said: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    let (image, report) = program::run(lld, &["-shared", "--no-undefined", "--threads=1"], "kernels.o", object)?;
    said.extend(report.lines().map(Diagnostic::warning));
    let kernels = metadata(&image).map(|it| it.kernels).unwrap_or_default();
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

fn metadata(image: &[u8]) -> Option<Metadata> {
    let sections = FileHeader64::<LittleEndian>::parse(image).ok()?.sections(LittleEndian, image).ok()?;
    let notes = sections.iter().filter_map(|section| section.notes(LittleEndian, image).ok()?).flatten();
    let note = notes.map_while(Result::ok).find(|note| note.n_type(LittleEndian) == NT_AMDGPU_METADATA)?;
    rmp_serde::from_slice(note.desc()).ok()
}
