//! `gpu-tidy`: drops what front ends leave in a module that is meant for a processor's linker and loader.

use inkpass::edit::UsedList;
use inkpass::ir::{Function, Slot};
use inkpass::{Diagnostic, ModuleCx, Result};

use super::common::is_kernel;
use crate::gpu::Vendor;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    for function in m.module().definitions() {
        allow_inlining_of_kernel_body(m, function)?;
        // Intel's compiler offers the vectorizer a host's library of vector math.
        for call in function.calls() {
            if call.attributes().string("vector-function-abi-variant").is_some() {
                m.edit().remove_attribute(call.attributes(), Slot::Function, "vector-function-abi-variant")?;
            }
        }
    }
    unlist_declarations(m)?;
    leave_constructors_to_host(m, vendor)
}

/// Clang moves an OpenCL kernel's body to a function, and on NVIDIA gives that the kernel's `noinline`.
fn allow_inlining_of_kernel_body<'ir>(m: &mut ModuleCx<'ir>, function: Function<'ir>) -> Result<()> {
    let attributes = function.attributes();
    if function.name().starts_with("__clang_ocl_kern_imp_") && attributes.get(Slot::Function, "optnone").is_none() {
        m.edit().remove_attribute(attributes, Slot::Function, "noinline")?;
    }
    Ok(())
}

/// A declaration that is only kept for later needs no definition.
fn unlist_declarations(m: &mut ModuleCx<'_>) -> Result<()> {
    let module = m.module();
    let mut members = UsedList::Compiler.members(module);
    let count = members.len();
    members.retain(|member| !member.is_declaration());
    if let Some(list) = module.global("llvm.compiler.used").filter(|_| members.len() < count) {
        m.edit().erase_global(list)?;
        m.edit().mark_used(UsedList::Compiler, &members)?;
    }
    Ok(())
}

/// C++ for OpenCL constructs its globals in a kernel, which no device code may call.
fn leave_constructors_to_host(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    let Some(list) = m.module().global("llvm.global_ctors") else { return Ok(()) };
    let entries = list.initializer().into_iter().flat_map(|array| array.operands());
    let constructors: Vec<_> = entries.filter_map(|entry| entry.constant_element(1)?.as_function()).collect();
    if constructors.iter().all(|&it| is_kernel(it)) {
        for kernel in constructors {
            let message = format!("kernel `{}` constructs the module's variables", kernel.name());
            m.report(Diagnostic::warning(message).help("launch it once, with one work-item, before any other"));
        }
        m.edit().erase_global(list)?;
    } else if vendor == Vendor::Nvidia {
        m.report(Diagnostic::warning("the module has constructors, which CUDA's driver does not run"));
    }
    Ok(())
}
