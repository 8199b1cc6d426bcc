//! The settings of the back end, from the processor that is wanted and from what a module says about itself.

use inkpass::ir::{Function, Metadata, Module};
use inkpass::versions::{DEFAULT_CODE_OBJECT, LLVM_MAJOR, MAKES_NVIDIA_IMAGES, SHUFFLES_WIDE_WAVES};
use inkpass::{Error, ErrorKind, Result};

use crate::gpu::{Gpu, Vendor};

/// Enough for every builtin and for debug information. CUDA 12.0 brought it.
const LEAST_PTX: u32 = 80;
/// The latest that LLVM 22 knows. It would ignore a later one.
const LATEST_PTX: u32 = 90;

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub(crate) gpu: Gpu,
    /// What every function is compiled with.
    pub(crate) features: Vec<String>,
    pub(crate) lanes: u32,
    /// The version of PTX, as 80 for 8.0.
    pub(crate) ptx: u32,
    /// AMD's version of code object, times 100.
    pub(crate) code_object: u64,
}

/// What a whole module allows its floating-point arithmetic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatMode {
    pub(crate) flushes_denormals: bool,
    pub(crate) is_finite_only: bool,
    pub(crate) is_unsafe: bool,
}

impl FloatMode {
    /// The libraries have one mode for all their callers, so each freedom needs every function's consent.
    pub(crate) fn of(module: Module<'_>) -> Self {
        let all = |holds: &dyn Fn(Function<'_>) -> bool| module.definitions().all(holds);
        let is_set = |key: &'static str| all(&|it| it.attributes().string(key).as_deref() == Some("true"));
        let flushes = |it: Function<'_>| {
            let mode =
                it.attributes().string("denormal-fp-math-f32").or_else(|| it.attributes().string("denormal-fp-math"));
            mode.is_some_and(|mode| mode.starts_with("preserve-sign") || mode.starts_with("positive-zero"))
        };
        Self {
            flushes_denormals: all(&flushes),
            is_finite_only: is_set("no-nans-fp-math") && is_set("no-infs-fp-math"),
            is_unsafe: is_set("unsafe-fp-math"),
        }
    }
}

pub(crate) fn integer_flag(module: Module<'_>, name: &str) -> Option<u64> {
    match module.flag(name)? {
        Metadata::Value(value) => value.as_u64(),
        _ => None,
    }
}

/// The features that `function` names.
pub(crate) fn features_of(function: Function<'_>) -> Vec<String> {
    split(&function.attributes().string("target-features").unwrap_or_default())
}

fn split(features: &str) -> Vec<String> {
    features.split(',').filter(|feature| !feature.is_empty()).map(str::to_owned).collect()
}

fn ptx_version(feature: &str) -> Option<u32> {
    feature.strip_prefix("+ptx")?.parse().ok()
}

pub(crate) fn wave_size(feature: &str) -> Option<u32> {
    feature.strip_prefix("+wavefrontsize")?.parse().ok()
}

/// The first version of PTX that has the processor. LLVM ends the process if it is given an earlier one.
fn first_ptx(gpu: &Gpu) -> u32 {
    match gpu.capability() {
        88 | 110 => 90,
        _ if gpu.processor().ends_with('f') => 88,
        103 | 121.. => 88,
        120 => 87,
        100.. => 86,
        90 if gpu.processor().ends_with('a') => 80,
        89.. => 78,
        87 => 74,
        86 => 71,
        80.. => 70,
        // For `activemask` and what came with it.
        _ => 63,
    }
}

fn mismatch(message: String) -> Error {
    Error::of_kind(ErrorKind::Target, message)
}

fn check_triple(module: Module<'_>, gpu: &Gpu) -> Result<()> {
    let (name, triple, wanted) = (module.name(), module.triple(), gpu.vendor().triple());
    if Vendor::of_triple(&triple) == Some(gpu.vendor()) {
        return Ok(());
    }
    let problem = match triple.as_str() {
        "" => format!("`{name}` has no target triple"),
        _ => format!("`{name}` is for `{triple}`"),
    };
    let help = match triple.as_str() {
        "" => format!("give it the triple `{wanted}`"),
        _ => format!("compile the source with `--target={wanted}` or, for SYCL, `-fsycl-targets={wanted}`"),
    };
    Err(mismatch(format!("{problem}, and `{gpu}` needs a module for `{wanted}`")).help(help))
}

impl Machine {
    /// `given` is the user's features, which win over the module's.
    pub(crate) fn new(module: Module<'_>, gpu: &Gpu, given: &str) -> Result<Self> {
        if gpu.vendor() == Vendor::Nvidia && !MAKES_NVIDIA_IMAGES {
            let problem = format!(
                "an image for `{gpu}` needs libclc 22 and the back end of LLVM 22, and this is LLVM {LLVM_MAJOR}"
            );
            return Err(
                mismatch(problem).help("build inkpass on LLVM 22, or run `gpu-lower` and link the builtins yourself")
            );
        }
        check_triple(module, gpu)?;
        let mut features = split(given);
        let code_object = integer_flag(module, "amdhsa_code_object_version").unwrap_or(DEFAULT_CODE_OBJECT);
        let (mut ptx, mut lanes) = (0, 32);
        if gpu.vendor() == Vendor::Nvidia {
            let own = module.definitions().flat_map(features_of).filter_map(|it| ptx_version(&it));
            let chosen = features.iter().filter_map(|it| ptx_version(it)).max();
            ptx = chosen.unwrap_or_else(|| own.fold(first_ptx(gpu).max(LEAST_PTX), u32::max));
            if ptx < first_ptx(gpu) {
                return Err(mismatch(format!("`{gpu}` needs `+ptx{}` or later, not `+ptx{ptx}`", first_ptx(gpu))));
            }
            if chosen.is_some_and(|it| it > LATEST_PTX) {
                return Err(mismatch(format!("LLVM knows no `+ptx{ptx}`; its latest is `+ptx{LATEST_PTX}`")));
            }
            features.retain(|it| ptx_version(it).is_none());
            features.push(format!("+ptx{ptx}"));
        } else {
            lanes = Self::lanes(module, gpu, &features)?;
            features.retain(|it| !it.contains("wavefrontsize"));
            features.push(format!("+wavefrontsize{lanes}"));
            features.extend_from_slice(gpu.settings());
        }
        Ok(Self { gpu: gpu.clone(), features, lanes, ptx, code_object })
    }

    /// The user's choice; or the module's, if it was compiled for this very processor; or the processor's own.
    fn lanes(module: Module<'_>, gpu: &Gpu, given: &[String]) -> Result<u32> {
        let is_for_gpu = |it: &Function<'_>| it.attributes().string("target-cpu").as_deref() == Some(gpu.processor());
        let own = || module.definitions().filter(is_for_gpu).flat_map(features_of).find_map(|it| wave_size(&it));
        let possible: &[u32] = match gpu.processor() {
            name if name.starts_with("gfx125") => &[32],
            name if name.starts_with("gfx1") => &[32, 64],
            _ => &[64],
        };
        match given.iter().rev().find_map(|it| wave_size(it)).or_else(own) {
            Some(lanes) if !possible.contains(&lanes) => {
                Err(mismatch(format!("`{gpu}` has no waves of {lanes} lanes")))
            }
            Some(64) if possible[0] == 32 && !SHUFFLES_WIDE_WAVES => {
                Err(mismatch(format!("waves of 64 lanes on `{gpu}` need LLVM 22, and this is LLVM {LLVM_MAJOR}")))
            }
            chosen => Ok(chosen.unwrap_or(possible[0])),
        }
    }

    pub(crate) fn vendor(&self) -> Vendor {
        self.gpu.vendor()
    }

    /// The most bytes of parameters that a kernel may have.
    pub(crate) fn parameter_limit(&self) -> Option<u64> {
        let is_raised = self.ptx >= 81 && self.gpu.capability() >= 70;
        (self.vendor() == Vendor::Nvidia).then_some(if is_raised { 32764 } else { 4096 })
    }
}
