//! The passes that a [`Build`](crate::Build) is made of, besides `gpu-lower` and LLVM's.

mod atomics;
mod check;
mod common;
mod entries;
mod internalize;
mod kernels;
mod math;
mod order_atomics;
mod part_names;
mod printf;
mod reflect;
mod retarget;
mod spec_constants;
mod tidy;

use inkpass::{ModuleCx, Registry, Result};

pub(crate) use self::check::{Check, is_supplied};
use self::common::Required;
pub(crate) use self::common::{is_kernel, is_opencl};
pub(crate) use self::part_names::PartNames;
pub(crate) use self::printf::calls_printf;
pub(crate) use self::reflect::{Answers, Reflect};
pub(crate) use self::retarget::Retarget;
pub(crate) use self::spec_constants::SpecConstants;
use crate::gpu::{Gpu, Vendor};
use crate::machine::{FloatMode, Machine};

type Plain = fn(&mut ModuleCx<'_>, Vendor) -> Result<()>;

/// Registers those that need nothing but the module.
pub(crate) fn register_plain(registry: &mut Registry) -> Result<()> {
    let passes: [(&str, &str, Plain); 8] = [
        ("gpu-kernels", "Give SPIR's kernels and functions the GPU's calling conventions", kernels::run),
        ("gpu-entries", "Give kernels the names, group sizes and alignments that a launch needs", entries::run),
        ("gpu-tidy", "Drop what front ends leave for a host's linker and loader", tidy::run),
        ("gpu-math", "Replace math intrinsics that the GPU's back end lacks with builtins", math::run),
        ("gpu-printf", "Turn OpenCL's and SPIR-V's printf into the driver's", printf::run),
        ("gpu-atomics", "Replace OpenCL's and SPIR-V's atomics with instructions", atomics::run),
        (
            "gpu-internalize",
            "Make internal all but the kernels and the variables that a host can name",
            internalize::run,
        ),
        ("gpu-order-atomics", "Spell out the orders and scopes that NVIDIA's back end drops", order_atomics::run),
    ];
    for (name, help, run) in passes {
        registry.module_pass(name, help, move |_| Ok(Required(run)))?;
    }
    Ok(())
}

/// Registers the passes of a [`Build`](crate::Build), so that a pipeline can run any one by itself.
///
/// Only `gpu-builtins` and `gpu-own-names` are not among them, as they work hand in hand with the linker.
pub fn register(registry: &mut Registry) -> Result<()> {
    register_plain(registry)?;
    registry.module_pass("gpu-spec-constants", "Fix SYCL's specialization constants at their defaults", |_| {
        Ok(SpecConstants(Vec::new()))
    })?;
    registry.module_pass("gpu-retarget", "Make every function one for this processor", |options| {
        let gpu: Gpu = options.value("gpu", "sm_80".to_owned(), "the processor")?.parse()?;
        Ok(Required(move |m: &mut ModuleCx<'_>, _| {
            inkpass::ModulePass::run(&Retarget(Machine::new(m.module(), &gpu, "")?), m)
        }))
    })?;
    registry.module_pass("gpu-reflect", "Tell libdevice how exact the module wants its floats", |_| {
        Ok(Required(|m: &mut ModuleCx<'_>, _| {
            inkpass::ModulePass::run(&Reflect(Answers::new(m.module(), FloatMode::of(m.module()))), m)
        }))
    })?;
    registry.module_pass("gpu-check", "Fail on whatever a GPU's driver could not resolve", |_| {
        Ok(Check { lacking: Vec::new() })
    })
}
