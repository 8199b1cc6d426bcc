//! What a GPU can launch and hold, which its back end does not check.

use inkpass::ir::{Global, Module, Slot};
use inkpass::{Error, ErrorKind, Result};
use inkpass_gpu::{Kernel, Manifest};
use rustc_hash::FxHashSet;

use crate::address_spaces::CONSTANT;
use crate::gpu::Vendor;
use crate::machine::Machine;
use crate::passes::is_kernel;

/// The most work-items that either vendor has in a group.
pub(crate) const LARGEST_GROUP: u64 = 1024;
/// More needs dynamic shared memory.
const NVIDIA_STATIC_SHARED: u64 = 48 << 10;
const NVIDIA_CONSTANT_BANK: u64 = 64 << 10;

/// Fails on the first kernel that no launch could start.
pub(crate) fn check(manifest: &Manifest, machine: &Machine) -> Result<()> {
    for kernel in manifest.kernels.iter().flat_map(|kernel| [kernel].into_iter().chain(kernel.twin.as_deref())) {
        if let Some((problem, help)) = excess(kernel, machine) {
            let mut error = Error::of_kind(ErrorKind::Target, format!("kernel `{}` {problem}", kernel.name)).help(help);
            error.diagnostic_mut().function = Some(kernel.name.clone());
            return Err(error);
        }
    }
    Ok(())
}

/// What `kernel` has too much of, and the cure.
fn excess(kernel: &Kernel, machine: &Machine) -> Option<(String, &'static str)> {
    let items = kernel.required_group_size.into_iter().flatten().fold(1, u64::saturating_mul);
    if items > LARGEST_GROUP {
        let problem = format!("requires groups of {items} work-items, and a GPU allows {LARGEST_GROUP}");
        return Some((problem, "make its `reqd_work_group_size` smaller"));
    }
    let mut bytes = 0_u64;
    for parameter in &kernel.parameters {
        bytes = bytes.checked_next_multiple_of(parameter.alignment).unwrap_or(u64::MAX).saturating_add(parameter.size);
    }
    if let Some(limit) = machine.parameter_limit().filter(|&limit| bytes > limit) {
        let help = "pass large data through a pointer; from sm_70 on, the feature `+ptx81` allows 32764 bytes";
        return Some((format!("has {bytes} bytes of parameters, and NVIDIA allows {limit}"), help));
    }
    let shared = kernel.static_shared_memory.unwrap_or(0);
    if machine.vendor() == Vendor::Nvidia && shared > NVIDIA_STATIC_SHARED {
        let problem = format!("has {shared} bytes of static shared memory, and NVIDIA allows {NVIDIA_STATIC_SHARED}");
        return Some((problem, "pass the buffer as a `local` argument"));
    }
    None
}

/// Whether NVIDIA's constant memory can serve the module.
pub(crate) fn fits_constant_bank(module: Module<'_>) -> bool {
    fit_constant_bank(module, module.variables()) && !takes_constant_pointer(module)
}

/// Whether there is room for those of `globals` that lie in constant memory.
pub(crate) fn fit_constant_bank<'ir>(module: Module<'ir>, globals: impl Iterator<Item = Global<'ir>>) -> bool {
    let mut bytes = 0_u64;
    for variable in globals.filter(|it| it.ty().address_space() == Some(CONSTANT)) {
        // With room for the padding before it.
        let size = module.size_of(variable.value_type()).unwrap_or(0);
        bytes = bytes.saturating_add(size).saturating_add(16);
    }
    bytes <= NVIDIA_CONSTANT_BANK
}

/// CUDA cannot pass a kernel a pointer into its constant memory.
fn takes_constant_pointer(module: Module<'_>) -> bool {
    let mut pending = Vec::new();
    for kernel in module.definitions().filter(|&it| is_kernel(it)) {
        for (index, parameter) in kernel.parameters().enumerate() {
            pending.push(parameter.ty());
            pending.extend(kernel.attributes().get(Slot::Parameter(index), "byval").and_then(|it| it.as_type()));
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if ty.address_space() == Some(CONSTANT) {
            return true;
        }
        if seen.insert(ty) {
            pending.extend(ty.members().into_iter().chain(ty.element()));
        }
    }
    false
}
