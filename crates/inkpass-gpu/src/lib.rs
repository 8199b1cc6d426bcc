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
mod local_accessor;
mod manifest;
mod narrow_index;
mod reach;
mod target;
mod work_items;

use inkpass::{Registry, Result};

use crate::fpbuiltin::LowerFpBuiltin;
use crate::global_offset::GlobalOffset;
pub use crate::global_offset::TWIN_SUFFIX;
use crate::local_accessor::LocalAccessors;
pub use crate::manifest::{Kernel, Manifest, Parameter, ParameterKind};
use crate::narrow_index::NarrowIndex;
pub use crate::target::{AddressSpaces, Axis, MemoryScope, Passing, Query, Target, Targets};
use crate::work_items::LowerWorkItems;

/// Registers the GPU passes, which will know the GPUs in `targets`, and the pipeline `gpu-lower`.
pub fn register(registry: &mut Registry, targets: &Targets) -> Result<()> {
    register_with(registry, targets, true)
}

/// [`register`], with the default of `globaloffset`'s option `clones`, for `-enable-global-offset=false`.
#[doc(hidden)]
pub fn register_with(registry: &mut Registry, targets: &Targets, clones_by_default: bool) -> Result<()> {
    let known = targets.clone();
    registry.module_pass(
        "lower-fpbuiltin",
        "Replace Intel's llvm.fpbuiltin intrinsics with plain LLVM",
        move |_| Ok(LowerFpBuiltin { targets: known.clone() }),
    )?;
    let known = targets.clone();
    registry.module_pass(
        "lower-work-items",
        "Replace work-item builtins and barriers with the target's intrinsics",
        move |_| Ok(LowerWorkItems { targets: known.clone() }),
    )?;
    let known = targets.clone();
    registry.module_pass(
        "globaloffset",
        "Give each kernel that reads the global offset a twin that takes it",
        move |options| {
            let clones = options.flag("clones", clones_by_default, "make the twins; without, only zero the reads")?;
            Ok(GlobalOffset { targets: known.clone(), clones })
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
        "gpu-lower",
        "All that a SYCL or OpenCL kernel needs before CUDA or HIP can launch it",
        "lower-fpbuiltin,lower-work-items,globaloffset,localaccessortosharedmemory",
    )
}
