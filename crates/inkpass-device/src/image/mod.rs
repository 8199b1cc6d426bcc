//! From optimized IR to the bytes that a driver loads.

mod amd;
mod listings;
mod notes;
mod nvidia;
mod program;
mod ptx;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use inkpass::codegen::{self, FileType};
use inkpass::inkwell::module::Module;
use inkpass::{Diagnostic, Result, Severity};
use inkpass_gpu::Manifest;
use serde::{Deserialize, Serialize};

use crate::gpu::Vendor;
use crate::libraries;
use crate::machine::Machine;
use crate::options::{Format, Options};

/// What a GPU's driver loads, or a unit's part of that.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// The bytes for `cuModuleLoadData` or `hipModuleLoadData`. For the first, PTX needs a NUL after it.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// How to launch its kernels.
    pub manifest: Manifest,
    /// The warnings and notes that no observer has heard: from [`compile`](crate::compile), all.
    pub diagnostics: Vec<Diagnostic>,
}

/// What the back end made of some kernels, for people to read. [`Build::emit_inspected`](crate::Build::emit_inspected)
/// gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// Each function's symbol and code: PTX, or AMD's assembly.
    pub listings: Vec<(String, String)>,
    /// The kernels, with their registers, spills and shared memory. NVIDIA's need `ptxas` for that.
    pub manifest: Manifest,
    /// If `ptxas` has refused the PTX, a warning with its words.
    pub diagnostics: Vec<Diagnostic>,
    /// How much longer it took than `emit`.
    pub time: Duration,
}

/// The vendor's program that finishes an image, `ptxas` or `ld.lld`, if its form needs one.
pub fn finisher(options: &Options) -> Result<Option<PathBuf>> {
    match (options.format, options.gpu.vendor()) {
        (Format::Assembly, _) => Ok(None),
        (Format::Binary, Vendor::Nvidia) => libraries::ptxas(options).map(Some),
        (Format::Binary, Vendor::Amd) => libraries::lld(options).map(Some),
    }
}

/// What the back end makes of `module`.
pub(crate) fn generate(
    module: &mut Module<'_>,
    machine: &Machine,
    options: &Options,
    manifest: Manifest,
) -> Result<Image> {
    let is_object = options.format == Format::Binary && machine.vendor() == Vendor::Amd;
    let file_type = if is_object { FileType::Object } else { FileType::Assembly };
    let code = back_end(machine, options)?.emit_unverified(module, file_type)?;
    Ok(Image { bytes: code.bytes, manifest, diagnostics: code.diagnostics })
}

fn back_end(machine: &Machine, options: &Options) -> Result<codegen::Machine> {
    codegen::Machine::new(
        machine.vendor().triple(),
        machine.gpu.processor(),
        &machine.features.join(","),
        options.level,
    )
}

/// `code` is from [`generate`].
pub(crate) fn inspect(code: &Image, machine: &Machine, options: &Options) -> Result<Inspection> {
    let (start, mut manifest, mut diagnostics) = (Instant::now(), code.manifest.clone(), Vec::new());
    let listings = match (machine.vendor(), options.format) {
        (Vendor::Amd, Format::Binary) => {
            amd::measure_object(&code.bytes, &mut manifest);
            listings::of_object(&code.bytes, &back_end(machine, options)?)?
        }
        (Vendor::Amd, Format::Assembly) => {
            amd::measure_assembly(&code.bytes, &mut manifest);
            listings::of_assembly(&code.bytes)
        }
        // Finishing the image will measure it.
        (Vendor::Nvidia, Format::Binary) => listings::of_assembly(&code.bytes),
        (Vendor::Nvidia, Format::Assembly) => {
            let (processor, said) = (options.gpu.processor(), &mut Vec::new());
            // The image does not need it, so it must not fail for it.
            if let Ok(ptxas) = libraries::ptxas(options)
                && let Err(error) = nvidia::assemble(&ptxas, &code.bytes, processor, options.level, &mut manifest, said)
            {
                let mut warning =
                    Diagnostic::warning(format!("kernels are not measured: {}", error.diagnostic().message));
                warning.detail.clone_from(&error.diagnostic().detail);
                diagnostics.push(warning);
            }
            listings::of_assembly(&code.bytes)
        }
    };
    Ok(Inspection { listings, manifest, diagnostics, time: start.elapsed() })
}

/// Makes one image of the compiled [parts](crate::Unit::is_part) of a module, in the order of their units.
///
/// `manifest` is the whole module's, from [`Build::manifest`](crate::Build::manifest). The image's has what each part
/// says of its kernels, and its diagnostics are only those of joining.
pub fn join(parts: Vec<Image>, manifest: Manifest, options: &Options) -> Result<Image> {
    let mut image = Image { bytes: Vec::new(), manifest, diagnostics: Vec::new() };
    image.manifest.update_kernels(parts.iter().flat_map(|part| part.manifest.kernels.iter().cloned()));
    finish(parts.into_iter().map(|part| part.bytes).collect(), image, options)
}

/// Gives `image` the bytes that the vendor's program makes of `codes`, with what it said and measured.
pub(crate) fn finish(mut codes: Vec<Vec<u8>>, mut image: Image, options: &Options) -> Result<Image> {
    let Image { bytes, manifest, diagnostics: said } = &mut image;
    let vendor = options.gpu.vendor();
    if vendor == Vendor::Nvidia && codes.len() > 1 {
        codes = vec![ptx::join(&Vec::from_iter(codes.iter().map(Vec::as_slice)))?];
    }
    let Some(path) = finisher(options)? else {
        *bytes = codes.pop().unwrap_or_default();
        return Ok(image);
    };
    if options.verbose {
        said.push(Diagnostic::new(Severity::Note, format!("using `{}`", path.display())));
    }
    *bytes = match vendor {
        Vendor::Nvidia => {
            nvidia::assemble(&path, &codes.concat(), options.gpu.processor(), options.level, manifest, said)?
        }
        Vendor::Amd => amd::link(&path, codes, manifest, said)?,
    };
    Ok(image)
}
