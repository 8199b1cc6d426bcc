//! NVIDIA's GPUs.

use std::ops::RangeInclusive;

use inkpass::Result;
use inkpass::edit::Builder;
use inkpass::ir::{Flags, Function, Instruction, Module, Opcode, Type, Value};

use super::names::{Names, PTX_KERNEL};
use super::{AddressSpaces, Axis, MemoryScope, Passing, Query, Target};

pub(super) struct Nvptx(pub(super) Names);

pub(super) fn names() -> Names {
    let intrinsics = [
        ("local-id", "llvm.nvvm.read.ptx.sreg.tid.{axis}"),
        ("group-id", "llvm.nvvm.read.ptx.sreg.ctaid.{axis}"),
        ("local-size", "llvm.nvvm.read.ptx.sreg.ntid.{axis}"),
        ("group-count", "llvm.nvvm.read.ptx.sreg.nctaid.{axis}"),
        ("barrier", "llvm.nvvm.barrier.cta.sync.aligned.all"),
        ("device-fence", "llvm.nvvm.membar.gl"),
        ("system-fence", "llvm.nvvm.membar.sys"),
        ("global-offset", "llvm.nvvm.implicit.offset"),
    ];
    let spaces = AddressSpaces { private: 0, kernel_argument: 0, shared: 3 };
    Names::new(&["nvptx64-*", "nvptx-*", "nvptx64", "nvptx"], PTX_KERNEL, spaces, &intrinsics)
}

/// The most work-items along `axis` that a kernel's attributes allow.
fn launch_bound(kernel: Function<'_>, axis: Axis) -> Option<u64> {
    let sizes = |key| -> Option<Vec<u64>> {
        kernel.attributes().string(key)?.split(',').map(|it| it.trim().parse().ok()).collect()
    };
    let required = sizes("nvvm.reqntid").map(|sizes| sizes.get(axis as usize).copied().unwrap_or(1));
    // `maxntid` bounds only the product.
    required.or_else(|| sizes("nvvm.maxntid")?.into_iter().try_fold(1, u64::checked_mul)).filter(|&bound| bound > 0)
}

impl Target for Nvptx {
    fn handles(&self, triple: &str) -> bool {
        self.0.handles(triple)
    }

    fn kernel_conventions(&self) -> &[u32] {
        &self.0.kernel_conventions
    }

    fn address_spaces(&self) -> AddressSpaces {
        self.0.address_spaces
    }

    fn passing(&self) -> Passing {
        Passing::ByValue
    }

    fn query<'ir>(&self, at: &mut Builder<'_, 'ir>, query: Query, axis: Axis, size: Type<'ir>) -> Result<Value<'ir>> {
        let key = match query {
            Query::LocalId => "local-id",
            Query::GroupId => "group-id",
            Query::LocalSize => "local-size",
            Query::GroupCount => "group-count",
            Query::GlobalSize => {
                let local = self.query(at, Query::LocalSize, axis, size)?;
                let groups = self.query(at, Query::GroupCount, axis, size)?;
                let flags = if size.int_bits() == Some(64) { Flags::NUW | Flags::NSW } else { Flags::empty() };
                return Ok(at.binary_with(Opcode::Mul, flags, local, groups)?);
            }
        };
        let register = self.0.read(at, key, axis, at.module().int_type(32))?;
        Ok(at.cast(Opcode::ZExt, register, size)?)
    }

    fn barrier(&self, at: &mut Builder<'_, '_>, scope: MemoryScope) -> Result<()> {
        match scope {
            MemoryScope::Group => {}
            MemoryScope::Device => self.0.synchronize(at, "device-fence", &[])?,
            MemoryScope::System => self.0.synchronize(at, "system-fence", &[])?,
        }
        self.0.synchronize(at, "barrier", &[at.module().int_type(32).int(0)?])
    }

    fn size_type<'ir>(&self, module: Module<'ir>) -> Type<'ir> {
        module.int_type(if module.triple().split('-').next() == Some("nvptx") { 32 } else { 64 })
    }

    fn offset_intrinsic(&self) -> Option<&str> {
        self.0.intrinsics.get("global-offset").map(String::as_str)
    }

    fn hardware_range(&self, instruction: Instruction<'_>) -> Option<RangeInclusive<u64>> {
        let (key, axis) = self.0.identify(instruction)?;
        let function = instruction.function();
        // A look-alike has limits of its own. Nor do a called kernel's bounds hold for its caller's launch.
        instruction.as_call()?.callee().filter(|callee| callee.name().starts_with("llvm.nvvm."))?;
        let is_launched = self.is_kernel(function) && function.call_sites().len() == 0 && !function.is_address_taken();
        let items = launch_bound(function, axis)
            .filter(|_| is_launched)
            .unwrap_or(u64::MAX)
            .min([1024, 1024, 64][axis as usize]);
        let groups = [0x7fff_ffff, 0xffff, 0xffff][axis as usize];
        match key {
            "local-id" => Some(0..=items - 1),
            "local-size" => Some(1..=items),
            "group-id" => Some(0..=groups - 1),
            "group-count" => Some(1..=groups),
            _ => None,
        }
    }
}
