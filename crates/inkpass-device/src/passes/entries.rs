//! `gpu-entries`: each kernel can be found by its name, and launched as its source says.

use inkpass::ir::{Function, Global, Linkage, Slot};
use inkpass::{Diagnostic, ModuleCx, Result};
use inkpass_gpu::LaunchBounds;

use super::common::{is_kernel, is_opencl};
use crate::address_spaces::SHARED;
use crate::gpu::Vendor;

/// What the widest access to shared memory needs, on either vendor's GPUs.
const WIDEST_ACCESS: u64 = 16;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    let module = m.module();
    let is_opencl = is_opencl(module);
    for kernel in module.definitions().filter(|&it| is_kernel(it)) {
        if is_opencl {
            align_untyped_buffers(m, kernel)?;
        }
        if vendor == Vendor::Nvidia {
            state_group_size(m, kernel)?;
        }
    }
    if vendor == Vendor::Nvidia {
        for global in module.globals().filter(|it| !it.is_declaration() && it.linkage() != Linkage::Appending) {
            spell_for_ptx(m, global)?;
        }
    }
    Ok(())
}

/// Kernels cast a `local void *` or `local char *` to whatever they need, as OpenCL's runtimes align every buffer.
fn align_untyped_buffers<'ir>(m: &mut ModuleCx<'ir>, kernel: Function<'ir>) -> Result<()> {
    for (index, parameter) in kernel.parameters().enumerate() {
        let slot = Slot::Parameter(index);
        let alignment = kernel.attributes().get(slot, "align").and_then(|it| it.as_int());
        if parameter.ty().address_space() == Some(SHARED) && alignment.unwrap_or(1) == 1 {
            let wider = m.module().int_attribute("align", WIDEST_ACCESS)?;
            m.edit().add_attribute(kernel.attributes(), slot, wider)?;
        }
    }
    Ok(())
}

/// Unless it is told the size, `ptxas` may take more registers than a group of that size can have.
fn state_group_size<'ir>(m: &mut ModuleCx<'ir>, kernel: Function<'ir>) -> Result<()> {
    // PTX allows a kernel only one of the two.
    if ["nvvm.reqntid", "nvvm.maxntid"].iter().any(|key| kernel.attributes().string(key).is_some()) {
        return Ok(());
    }
    let bounds = LaunchBounds::stated_by(kernel);
    let (key, value) = match (bounds.required, bounds.most_items) {
        (Some([x, y, z]), _) => ("nvvm.reqntid", format!("{x},{y},{z}")),
        (None, Some(items)) => ("nvvm.maxntid", items.to_string()),
        (None, None) => return Ok(()),
    };
    let attribute = m.module().string_attribute(key, &value)?;
    Ok(m.edit().add_attribute(kernel.attributes(), Slot::Function, attribute)?)
}

/// LLVM mends only the names that no host sees, and ends the process on some others.
fn spell_for_ptx<'ir>(m: &mut ModuleCx<'ir>, global: Global<'ir>) -> Result<()> {
    let old = global.name();
    let is_local = global.is_local();
    let is_for_host = global.as_function().map_or(!is_local, is_kernel);
    let mut new = old.clone();
    if is_for_host {
        new = old.replace(|c: char| !c.is_ascii_alphanumeric() && c != '$', "_");
    }
    if new.starts_with(|c: char| c.is_ascii_digit()) || ["_", "$", "WARP_SZ"].contains(&new.as_str()) {
        new.insert(0, '_');
    }
    if new == old {
        return Ok(());
    }
    while m.module().global(&new).is_some() {
        new.push('_');
    }
    if is_for_host {
        m.report(Diagnostic::warning(format!("PTX cannot spell `{old}`, so the image has it as `{new}`")));
    }
    Ok(m.edit().rename(global, new)?)
}
