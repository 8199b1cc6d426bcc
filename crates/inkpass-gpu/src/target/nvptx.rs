//! NVIDIA's GPUs.

use std::ops::RangeInclusive;

use inkpass::Result;
use inkpass::device::Device;
use inkpass::edit::Builder;
use inkpass::ir::{AtomicOrdering, Flags, Function, Instruction, Module, Opcode, Type, Value};
use inkpass::versions::{NVVM_BARRIER, is_annotated_kernel, nvvm_sizes};

use super::names::{Names, PTX_KERNEL};
use super::nvptx_device::NvptxDevice;
use super::{AddressSpaces, Axis, BuildMembers, LaunchBounds, MemoryScope, Passing, Query, Target};

pub(super) struct Nvptx(pub(super) Names);

pub(super) fn names() -> Names {
    let intrinsics = [
        ("local-id", "llvm.nvvm.read.ptx.sreg.tid.{axis}"),
        ("group-id", "llvm.nvvm.read.ptx.sreg.ctaid.{axis}"),
        ("local-size", "llvm.nvvm.read.ptx.sreg.ntid.{axis}"),
        ("group-count", "llvm.nvvm.read.ptx.sreg.nctaid.{axis}"),
        ("barrier", NVVM_BARRIER),
        ("sub-group-lanes", "llvm.nvvm.read.ptx.sreg.warpsize"),
        ("sub-group-barrier", "llvm.nvvm.bar.warp.sync"),
        ("group-fence", "llvm.nvvm.membar.cta"),
        ("device-fence", "llvm.nvvm.membar.gl"),
        ("system-fence", "llvm.nvvm.membar.sys"),
        ("global-offset", "llvm.nvvm.implicit.offset"),
    ];
    let spaces = AddressSpaces { private: 0, kernel_argument: 0, shared: 3 };
    Names::new(&["nvptx64-*", "nvptx-*", "nvptx64", "nvptx"], PTX_KERNEL, spaces, &intrinsics)
}

/// The bounds that the back end passes on to the driver, which enforces them.
fn enforced_bounds(kernel: Function<'_>) -> LaunchBounds {
    LaunchBounds {
        required: nvvm_sizes(kernel, "reqntid")
            .map(|sizes| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1))),
        // `maxntid` bounds only the product.
        most_items: nvvm_sizes(kernel, "maxntid").and_then(|sizes| sizes.into_iter().try_fold(1, u64::checked_mul)),
    }
}

impl Nvptx {
    /// A barrier orders memory among those who wait at it. Only a wider scope needs a fence.
    fn fence_beyond_group(&self, at: &mut Builder<'_, '_>, scope: MemoryScope) -> Result<()> {
        if scope != MemoryScope::Group {
            self.fence(at, AtomicOrdering::SequentiallyConsistent, scope)?;
        }
        Ok(())
    }
}

impl Target for Nvptx {
    fn handles(&self, triple: &str) -> bool {
        self.0.handles(triple)
    }

    fn kernel_conventions(&self) -> &[u32] {
        &self.0.kernel_conventions
    }

    fn is_kernel(&self, function: Function<'_>) -> bool {
        self.kernel_conventions().contains(&function.calling_convention()) || is_annotated_kernel(function)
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
        self.fence_beyond_group(at, scope)?;
        self.0.synchronize(at, "barrier", &[at.module().int_type(32).int(0)?])
    }

    fn fence(&self, at: &mut Builder<'_, '_>, _: AtomicOrdering, scope: MemoryScope) -> Result<bool> {
        let key = match scope {
            MemoryScope::Group => "group-fence",
            MemoryScope::Device => "device-fence",
            MemoryScope::System => "system-fence",
        };
        self.0.synchronize(at, key, &[])?;
        Ok(true)
    }

    fn sub_group_lanes<'ir>(&self, at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        self.0.read(at, "sub-group-lanes", Axis::X, at.module().int_type(32)).map(Some)
    }

    fn sub_group_barrier<'ir>(
        &self,
        at: &mut Builder<'_, 'ir>,
        scope: MemoryScope,
        members: &mut BuildMembers<'_, 'ir>,
    ) -> Result<bool> {
        let Some(members) = members(at)? else { return Ok(false) };
        let members = at.cast(Opcode::Trunc, members, at.module().int_type(32))?;
        self.fence_beyond_group(at, scope)?;
        self.0.synchronize(at, "sub-group-barrier", &[members])?;
        Ok(true)
    }

    fn launch_bounds(&self, kernel: Function<'_>) -> LaunchBounds {
        let (enforced, stated) = (enforced_bounds(kernel), LaunchBounds::stated_by(kernel));
        LaunchBounds {
            required: enforced.required.or(stated.required),
            most_items: enforced.most_items.or(stated.most_items),
        }
    }

    fn size_type<'ir>(&self, module: Module<'ir>) -> Type<'ir> {
        module.int_type(if module.triple().split('-').next() == Some("nvptx") { 32 } else { 64 })
    }

    fn offset_intrinsic(&self) -> Option<&str> {
        self.0.intrinsics.get("global-offset").map(String::as_str)
    }

    fn device(&self, _: Module<'_>) -> Option<Box<dyn Device>> {
        self.0.has_hardware_of(&names()).then(|| Box::new(NvptxDevice) as _)
    }

    fn hardware_range(&self, instruction: Instruction<'_>) -> Option<RangeInclusive<u64>> {
        let (key, axis) = self.0.identify(instruction)?;
        let function = instruction.function();
        // A look-alike has limits of its own. Nor do a called kernel's bounds hold for its caller's launch.
        instruction.as_call()?.callee().filter(|callee| callee.name().starts_with("llvm.nvvm."))?;
        let is_launched = self.is_kernel(function) && function.is_only_listed();
        let items = enforced_bounds(function)
            .along(axis)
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
