//! The Acme GPU: it takes SPIR, and its driver supplies a few functions.

use inkpass::Result;
use inkpass::edit::Builder;
use inkpass::ir::{Slot, Type, Value};
use inkpass_gpu::{AddressSpaces, Axis, MemoryScope, Passing, Query, Target};

/// LLVM's number for `spir_kernel`.
const SPIR_KERNEL: u32 = 76;

pub(crate) struct Acme;

impl Target for Acme {
    fn handles(&self, triple: &str) -> bool {
        triple.starts_with("spir64-acme")
    }

    fn kernel_conventions(&self) -> &[u32] {
        &[SPIR_KERNEL]
    }

    fn address_spaces(&self) -> AddressSpaces {
        AddressSpaces { private: 0, kernel_argument: 0, shared: 3 }
    }

    fn passing(&self) -> Passing {
        Passing::ByValue
    }

    fn query<'ir>(&self, at: &mut Builder<'_, 'ir>, query: Query, axis: Axis, size: Type<'ir>) -> Result<Value<'ir>> {
        let what = match query {
            Query::LocalId => "local_id",
            Query::GroupId => "group_id",
            Query::LocalSize => "local_size",
            Query::GlobalSize => "global_size",
            Query::GroupCount => "group_count",
        };
        let register = at.edit().declare(format!("__acme_{what}_{}", axis.name()), size.function(&[]))?;
        Ok(at.call(register, &[])?.into())
    }

    fn barrier(&self, at: &mut Builder<'_, '_>, scope: MemoryScope) -> Result<()> {
        let name = if scope == MemoryScope::Group { "__acme_barrier" } else { "__acme_barrier_and_flush" };
        let module = at.module();
        let barrier = at.edit().declare(name, module.void_type().function(&[]))?;
        // Or LLVM may copy the call into branches that only some work-items take.
        at.edit().add_attribute(barrier.attributes(), Slot::Function, module.attribute("convergent")?)?;
        at.call(barrier, &[])?;
        Ok(())
    }
}
