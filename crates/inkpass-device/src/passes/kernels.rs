//! `gpu-kernels`: SPIR's calling conventions become the GPU's.
//!
//! A `spir_kernel` would get no `.entry` in PTX, and ends AMD's back end. A `spir_func` call of a library's
//! function, which has C's convention, is undefined, and the optimizer deletes it.

use inkpass::edit::CloneRequest;
use inkpass::ir::{Function, Linkage};
use inkpass::{Diagnostic, ModuleCx, Result};

use super::common::{AMDGPU_KERNEL, C_FUNCTION, PTX_KERNEL, SPIR_FUNCTION, SPIR_KERNEL, is_kernel};
use crate::gpu::Vendor;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    let module = m.module();
    let kernels: Vec<_> = module.definitions().filter(|&it| is_kernel(it)).collect();
    if kernels.is_empty() {
        m.report(Diagnostic::warning("the module has no kernel, so nothing in it can be launched"));
    }
    // Neither vendor's device code can call a kernel, so it calls a copy that is none.
    let copy_of = |kernel: &Function<'_>| module.free_name([&kernel.name_bytes()[..], b"_callable"].concat());
    let called = kernels.iter().filter(|kernel| kernel.call_sites().len() > 0);
    let requests: Vec<_> = called.map(|kernel| CloneRequest::new(*kernel, copy_of(kernel), &[])).collect();
    for &(kernel, copy) in m.edit().clone_functions(&requests)?.pairs() {
        for call in kernel.call_sites() {
            m.edit().redirect_call(call, copy, &[])?;
        }
        m.edit().set_linkage(*copy, Linkage::Internal)?;
        m.edit().set_calling_convention(copy, C_FUNCTION)?;
    }
    for function in module.functions() {
        match function.calling_convention() {
            SPIR_KERNEL if vendor == Vendor::Nvidia => m.edit().set_calling_convention(function, PTX_KERNEL)?,
            SPIR_KERNEL => m.edit().set_calling_convention(function, AMDGPU_KERNEL)?,
            SPIR_FUNCTION => m.edit().set_calling_convention(function, C_FUNCTION)?,
            _ => {}
        }
        for call in function.calls().filter(|call| call.calling_convention() == SPIR_FUNCTION) {
            m.edit().set_call_convention(call, C_FUNCTION)?;
        }
    }
    Ok(())
}
