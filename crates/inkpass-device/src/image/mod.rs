//! From optimized IR to the bytes that a driver loads.

mod amd;
mod nvidia;
mod program;

use inkpass::codegen::{self, FileType};
use inkpass::inkwell::module::Module;
use inkpass::{Diagnostic, Result};
use inkpass_gpu::Manifest;

use crate::gpu::Vendor;
use crate::libraries;
use crate::machine::Machine;
use crate::options::{Format, Options};

/// The image, and what the tools said. What they measured goes into `manifest`.
pub(crate) fn generate(
    module: &mut Module<'_>,
    machine: &Machine,
    options: &Options,
    manifest: &mut Manifest,
) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let (vendor, processor) = (machine.vendor(), machine.gpu.processor());
    // Looked for first, so that its absence costs no wait.
    let program = match (options.format, vendor) {
        (Format::Assembly, _) => None,
        (Format::Binary, Vendor::Nvidia) => Some(libraries::ptxas(options)?),
        (Format::Binary, Vendor::Amd) => Some(libraries::lld(options)?),
    };
    let file_type = if program.is_some() && vendor == Vendor::Amd { FileType::Object } else { FileType::Assembly };
    let back_end = codegen::Machine::new(vendor.triple(), processor, &machine.features.join(","), options.level)?;
    let code = back_end.emit_unverified(module, file_type)?;
    let mut said = code.diagnostics;
    let Some(path) = program else { return Ok((code.bytes, said)) };
    if options.verbose {
        said.push(Diagnostic::new(inkpass::Severity::Note, format!("using `{}`", path.display())));
    }
    let image = match vendor {
        Vendor::Nvidia => nvidia::assemble(&path, &code.bytes, processor, options.level, manifest, &mut said)?,
        Vendor::Amd => amd::link(&path, &code.bytes, manifest, &mut said)?,
    };
    Ok((image, said))
}
