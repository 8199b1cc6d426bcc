//! From `--gpu` and the flags that go with it to the options of an image.

use inkpass::{OptLevel, Result};
use inkpass_device::{Format, Options, Vendor};
use inkpass_gpu::Defaults;

use crate::flags::{FileType, Flags};
use crate::usage::usage;

/// The options of the GPU passes, as the flags give them.
pub(crate) fn lowering(flags: &Flags) -> Defaults {
    let mut defaults = Defaults::default();
    (defaults.clones, defaults.work_dimensions) = (flags.enable_global_offset, flags.work_dim);
    defaults.single_entry = flags.single_entry;
    defaults
}

pub(crate) fn options(flags: &Flags, features: &str, level: OptLevel) -> Result<Option<Options>> {
    let Some(gpu) = &flags.gpu else { return Ok(None) };
    let mut options = Options::new(gpu.parse()?);
    options.format = format(flags, &options)?;
    options.features = features.to_owned();
    options.level = level;
    options.lowering = lowering(flags);
    options.spec_constants = flags.spec_constant.clone();
    options.cuda_path = flags.cuda_path.clone();
    options.rocm_path = flags.rocm_path.clone();
    options.libclc_path = flags.libclc_path.clone();
    options.verbose = flags.verbose;
    Ok(Some(options))
}

/// Whether `--gpu` goes all the way.
pub(crate) fn makes_image(flags: &Flags) -> bool {
    flags.gpu.is_some() && !flags.text && !flags.emit_llvm
}

/// `-filetype` decides; then the output's name; then the vendor.
fn format(flags: &Flags, options: &Options) -> Result<Format> {
    let (gpu, vendor) = (&options.gpu, options.gpu.vendor());
    let named = flags.output.as_ref().and_then(|path| path.extension()).map(|it| it.to_ascii_lowercase());
    match (flags.filetype, named.as_ref().and_then(|it| it.to_str()), vendor) {
        (_, Some(named @ ("ptx" | "cubin")), Vendor::Amd) | (_, Some(named @ "hsaco"), Vendor::Nvidia)
            if makes_image(flags) =>
        {
            Err(usage(format!("an image for `{gpu}` is no `.{named}`"))
                .help(format!("name it `.{}`", extension(options))))
        }
        (Some(FileType::Asm), ..) => Ok(Format::Assembly),
        (Some(FileType::Obj), ..) | (None, Some("cubin"), _) => Ok(Format::Binary),
        _ => Ok(options.format),
    }
}

/// What an image's file is named with.
pub(crate) fn extension(options: &Options) -> &'static str {
    match (options.gpu.vendor(), options.format) {
        (Vendor::Nvidia, Format::Assembly) => "ptx",
        (Vendor::Nvidia, _) => "cubin",
        (_, Format::Assembly) => "s",
        _ => "hsaco",
    }
}
