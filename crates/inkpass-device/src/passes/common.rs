//! What the passes have in common.

use inkpass::ir::{Function, Module};
use inkpass::{Error, ErrorKind, ModuleCx, ModulePass, Result};

use crate::gpu::Vendor;

// LLVM's numbers for calling conventions.
pub(super) const C_FUNCTION: u32 = 0;
pub(super) const PTX_KERNEL: u32 = 71;
pub(super) const SPIR_FUNCTION: u32 = 75;
pub(super) const SPIR_KERNEL: u32 = 76;
pub(super) const AMDGPU_KERNEL: u32 = 91;
pub(super) const KERNEL_CONVENTIONS: [u32; 3] = [PTX_KERNEL, SPIR_KERNEL, AMDGPU_KERNEL];

pub(crate) fn is_kernel(function: Function<'_>) -> bool {
    KERNEL_CONVENTIONS.contains(&function.calling_convention())
}

pub(crate) fn is_opencl(module: Module<'_>) -> bool {
    module.named_metadata("opencl.ocl.version").is_some()
}

pub(super) fn vendor_of(module: Module<'_>) -> Result<Vendor> {
    let triple = module.triple();
    Vendor::of_triple(&triple).ok_or_else(|| {
        Error::of_kind(
            ErrorKind::Target,
            format!("the pass needs a module for `nvptx64` or `amdgcn`, not for `{triple}`"),
        )
    })
}

/// A function of a module and its vendor, as a lowering: it is never skipped, and may change what the code does.
pub(super) struct Required<F>(pub(super) F);

impl<F: Fn(&mut ModuleCx<'_>, Vendor) -> Result<()> + Send + Sync + 'static> ModulePass for Required<F> {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let vendor = vendor_of(m.module())?;
        self.0(m, vendor)
    }

    fn is_required(&self) -> bool {
        true
    }

    fn changes_behaviour(&self) -> bool {
        true
    }
}
