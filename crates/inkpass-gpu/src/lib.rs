//! GPU targets, and the passes that lower SYCL and OpenCL kernels for them.
//!
//! ```
//! let mut registry = inkpass::Registry::new();
//! inkpass_gpu::register(&mut registry, &inkpass_gpu::Targets::built_in())?;
//! let pipeline = registry.pipeline("gpu-lower,default<O2>")?;
//! # Ok::<(), inkpass::Error>(())
//! ```
//!
//! The passes use only the public API of `inkpass`, and know a GPU only as a [`Target`].

mod builtins;
mod fpbuiltin;
mod global_offset;
mod link;
mod local_accessor;
mod manifest;
pub mod memory_model;
mod narrow_index;
mod symbols;
mod target;
mod validation;
mod variables;
mod work_items;

use inkpass::{Error, Registry, Result};

pub use crate::builtins::is_work_item_builtin;
use crate::fpbuiltin::LowerFpBuiltin;
use crate::global_offset::GlobalOffset;
pub use crate::global_offset::{OFFSET_RECORD, TWIN_SUFFIX, clone_of, original_of};
pub use crate::link::{link_for, linker};
use crate::local_accessor::LocalAccessors;
pub use crate::manifest::{ImageAccess, Kernel, Manifest, Parameter, ParameterKind, Printf, Resources, SpecConstant};
use crate::narrow_index::NarrowIndex;
pub use crate::target::{
    AddressSpaces, Axis, BuildMembers, LaunchBounds, MemoryScope, Passing, Query, Target, Targets,
};
use crate::work_items::LowerWorkItems;

/// What the passes' options are where a pipeline does not give them, as in `gpu-lower`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Defaults {
    /// `globaloffset`'s `clones`. On by default.
    pub clones: bool,
    /// `globaloffset`'s `single-entry`. Off by default.
    pub single_entry: bool,
    /// `lower-work-items`' `work-dim`: 1, 2 or 3. By default the hardware is asked.
    pub work_dimensions: Option<u32>,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { clones: true, single_entry: false, work_dimensions: None }
    }
}

/// Registers the GPU passes, which will know the GPUs in `targets`, and the pipeline `gpu-lower`.
///
/// Validation then runs kernels for those GPUs on a grid.
pub fn register(registry: &mut Registry, targets: &Targets) -> Result<()> {
    register_with(registry, targets, Defaults::default())
}

/// [`register`], with other defaults for the passes' options.
pub fn register_with(registry: &mut Registry, targets: &Targets, defaults: Defaults) -> Result<()> {
    let known = targets.clone();
    registry.device(move |module| validation::device_for(&known, module));
    let known = targets.clone();
    registry.module_pass(
        "lower-fpbuiltin",
        "Replace Intel's llvm.fpbuiltin intrinsics with plain LLVM",
        move |_| Ok(LowerFpBuiltin { targets: known.clone() }),
    )?;
    let known = targets.clone();
    registry.module_pass(
        "lower-work-items",
        "Replace work-item builtins, barriers and fences with the target's intrinsics",
        move |options| {
            let overrides = options.flag("override", false, "also lower calls of a builtin that the module defines")?;
            let help = "the number of dimensions of every launch, or 0 to ask the hardware";
            let work_dimensions = match options.value("work-dim", defaults.work_dimensions.unwrap_or(0), help)? {
                0 => None,
                count @ 1..=3 => Some(count),
                count => return Err(Error::new(format!("a launch has 1, 2 or 3 dimensions, not {count}"))),
            };
            Ok(LowerWorkItems { targets: known.clone(), overrides, work_dimensions })
        },
    )?;
    let known = targets.clone();
    registry.module_pass(
        "globaloffset",
        "Give each kernel that reads the global offset a twin that takes it",
        move |options| {
            let clones = options.flag("clones", defaults.clones, "make the twins; without, only zero the reads")?;
            let help = "give each such kernel the parameter itself, in place of a twin";
            let single_entry = options.flag("single-entry", defaults.single_entry, help)?;
            if single_entry && !clones {
                return Err(Error::new("`single-entry` passes the offset to kernels, and `no-clones` drops it"));
            }
            Ok(GlobalOffset { targets: known.clone(), clones, single_entry })
        },
    )?;
    let known = targets.clone();
    registry.module_pass(
        "localaccessortosharedmemory",
        "Turn local-memory kernel parameters into offsets into shared memory",
        move |_| Ok(LocalAccessors { targets: known.clone() }),
    )?;
    let known = targets.clone();
    registry.function_pass(
        "narrow-index",
        "Do 64-bit integer arithmetic in 32 bits where it fits",
        move |options| {
            let help = "trust that all that an address index is computed from fits a signed 32-bit integer";
            Ok(NarrowIndex { targets: known.clone(), assume_fit: options.flag("assume-fit", false, help)? })
        },
    )?;
    registry.named_pipeline(
        "local-accessor-to-shared-memory",
        "intel/llvm's newer name for that pass",
        "localaccessortosharedmemory",
    )?;
    registry.named_pipeline(
        "gpu-lower",
        "All that a SYCL or OpenCL kernel needs before CUDA or HIP can launch it",
        "lower-fpbuiltin,lower-work-items,globaloffset,localaccessortosharedmemory",
    )
}
