//! What to build, and with what.

use std::path::PathBuf;

use inkpass::OptLevel;
use inkpass_gpu::Defaults;

use crate::gpu::{Gpu, Vendor};

/// The form of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// NVIDIA's PTX, which its driver loads; or AMD's assembly, which is only for reading.
    Assembly,
    /// A cubin, through `ptxas`; or AMD's linked code object.
    Binary,
}

/// How to make an image. Start from [`new`](Self::new), and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The processor. It overrides the one that the module's functions name.
    pub gpu: Gpu,
    /// More of LLVM's features for it, as in `+ptx84` or `+wavefrontsize64`.
    pub features: String,
    /// The level of optimization and of code generation. `O2` by default.
    pub level: OptLevel,
    /// The form of the image. By default PTX for NVIDIA, and a code object for AMD.
    pub format: Format,
    /// The options of the passes of `gpu-lower`.
    pub lowering: Defaults,
    /// Values for SYCL's specialization constants, by name. A structure's is its numbers, with commas between.
    pub spec_constants: Vec<(String, String)>,
    /// The folder that holds `nvvm/libdevice` and `bin/ptxas`. By default the usual places are searched.
    pub cuda_path: Option<PathBuf>,
    /// The folder that holds `amdgcn/bitcode`, or that folder itself. By default the usual places are searched.
    pub rocm_path: Option<PathBuf>,
    /// The folder that holds libclc's bitcode. By default the usual places are searched.
    pub libclc_path: Option<PathBuf>,
    /// Whether to report, as notes, each library and program that is used.
    pub verbose: bool,
}

impl Options {
    /// The defaults for `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        let (features, lowering, spec_constants, cuda_path, rocm_path, libclc_path) = Default::default();
        let format = if gpu.vendor() == Vendor::Nvidia { Format::Assembly } else { Format::Binary };
        let level = OptLevel::O2;
        Self {
            gpu,
            features,
            level,
            format,
            lowering,
            spec_constants,
            cuda_path,
            rocm_path,
            libclc_path,
            verbose: false,
        }
    }
}
