//! The targets, their passes, and a comparison that runs kernels on them.

use inkpass::inkwell::context::Context;
use inkpass::{Registry, Result, Source, Validation};
use inkpass_gpu::Targets;

pub const NVPTX: &str = "nvptx64-nvidia-cuda";
pub const AMDGPU: &str = "amdgcn-amd-amdhsa";

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    inkpass_gpu::register(&mut registry, &Targets::built_in()).unwrap();
    registry
}

/// Fails if `after` does not do what `before` does.
pub fn compare(before: &str, after: &str) -> Result<Validation> {
    let (first, second) = (Context::create(), Context::create());
    let before = Source::bytes("before.ll", before).load(&first).unwrap();
    inkpass::validate_with(&registry(), &before, &Source::bytes("after.ll", after).load(&second).unwrap())
}
