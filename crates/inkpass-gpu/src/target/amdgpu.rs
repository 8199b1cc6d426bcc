//! AMD's GPUs.

use std::ops::RangeInclusive;

use inkpass::Result;
use inkpass::device::Device;
use inkpass::edit::Builder;
use inkpass::ir::{AtomicOrdering, Function, Instruction, Metadata, Module, Opcode, Type, Value};

use super::amdgpu_device::AmdgpuDevice;
use super::names::{AMDGPU_KERNEL, Names};
use super::{AddressSpaces, Axis, BuildMembers, LaunchBounds, MemoryScope, Passing, Query, Target};

const MAX_GROUP_SIZE: u64 = 1024;

// Byte offsets in HSA's kernel dispatch packet.
const SETUP: i64 = 2;
const GROUP_SIZES: i64 = 4;
const GRID_SIZES: i64 = 12;

pub(super) struct Amdgpu(pub(super) Names);

pub(super) fn names() -> Names {
    let intrinsics = [
        ("local-id", "llvm.amdgcn.workitem.id.{axis}"),
        ("group-id", "llvm.amdgcn.workgroup.id.{axis}"),
        ("dispatch-packet", "llvm.amdgcn.dispatch.ptr"),
        ("barrier", "llvm.amdgcn.s.barrier"),
        ("sub-group-lanes", "llvm.amdgcn.wavefrontsize"),
        ("sub-group-barrier", "llvm.amdgcn.wave.barrier"),
        ("global-offset", "llvm.amdgcn.implicit.offset"),
    ];
    let spaces = AddressSpaces { private: 5, kernel_argument: 4, shared: 3 };
    Names::new(&["amdgcn-*", "amdgcn"], AMDGPU_KERNEL, spaces, &intrinsics)
}

fn sync_scope(scope: MemoryScope) -> &'static str {
    match scope {
        MemoryScope::Group => "workgroup",
        MemoryScope::Device => "agent",
        MemoryScope::System => "",
    }
}

impl Amdgpu {
    /// The barrier instructions order no memory by themselves.
    fn between_fences(&self, at: &mut Builder<'_, '_>, key: &str, scope: MemoryScope) -> Result<()> {
        at.fence(AtomicOrdering::Release, sync_scope(scope))?;
        self.0.synchronize(at, key, &[])?;
        at.fence(AtomicOrdering::Acquire, sync_scope(scope))?;
        Ok(())
    }

    /// Loads a field of the dispatch packet, which never changes while a kernel runs.
    fn packet_field<'ir>(&self, at: &mut Builder<'_, 'ir>, offset: i64, bits: u32) -> Result<Value<'ir>> {
        let module = at.module();
        let packet =
            self.0.read(at, "dispatch-packet", Axis::X, module.pointer_type(self.0.address_spaces.kernel_argument))?;
        let address = at.gep_in_bounds(module.int_type(8), packet, &[module.int_type(64).int(offset)?])?;
        let field = at.load(module.int_type(bits), address)?;
        at.edit().set_metadata(field, "invariant.load", Some(module.node([])?))?;
        Ok(field)
    }

    fn group_size<'ir>(&self, at: &mut Builder<'_, 'ir>, axis: Axis) -> Result<Value<'ir>> {
        let size = self.packet_field(at, GROUP_SIZES + 2 * axis as i64, 16)?;
        let bounds = [size.ty().int(1)?, size.ty().int(MAX_GROUP_SIZE as i64 + 1)?];
        let range = at.module().node(bounds.map(Metadata::Value))?;
        at.edit().set_metadata(size, "range", Some(range))?;
        Ok(size)
    }
}

impl Target for Amdgpu {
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
        Passing::ByReference
    }

    fn query<'ir>(&self, at: &mut Builder<'_, 'ir>, query: Query, axis: Axis, size: Type<'ir>) -> Result<Value<'ir>> {
        let word = at.module().int_type(32);
        let narrow = match query {
            Query::LocalId => self.0.read(at, "local-id", axis, word)?,
            Query::GroupId => self.0.read(at, "group-id", axis, word)?,
            Query::LocalSize => self.group_size(at, axis)?,
            Query::GlobalSize => self.packet_field(at, GRID_SIZES + 4 * axis as i64, 32)?,
            Query::GroupCount => {
                let global = self.query(at, Query::GlobalSize, axis, word)?;
                let local = self.query(at, Query::LocalSize, axis, word)?;
                at.binary(Opcode::UDiv, global, local)?
            }
        };
        Ok(at.cast(Opcode::ZExt, narrow, size)?)
    }

    fn barrier(&self, at: &mut Builder<'_, '_>, scope: MemoryScope) -> Result<()> {
        self.between_fences(at, "barrier", scope)
    }

    fn fence(&self, at: &mut Builder<'_, '_>, ordering: AtomicOrdering, scope: MemoryScope) -> Result<bool> {
        at.fence(ordering, sync_scope(scope))?;
        Ok(true)
    }

    fn sub_group_lanes<'ir>(&self, at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        self.0.read(at, "sub-group-lanes", Axis::X, at.module().int_type(32)).map(Some)
    }

    fn sub_group_barrier<'ir>(
        &self,
        at: &mut Builder<'_, 'ir>,
        scope: MemoryScope,
        _: &mut BuildMembers<'_, 'ir>,
    ) -> Result<bool> {
        self.between_fences(at, "sub-group-barrier", scope)?;
        Ok(true)
    }

    fn launch_bounds(&self, kernel: Function<'_>) -> LaunchBounds {
        let flat = kernel.attributes().string("amdgpu-flat-work-group-size");
        let most_items = flat.and_then(|bounds| bounds.split_once(',')?.1.trim().parse().ok());
        LaunchBounds { most_items, ..LaunchBounds::stated_by(kernel) }
    }

    fn work_dimensions<'ir>(&self, at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        let setup = self.packet_field(at, SETUP, 16)?;
        let dimensions = at.binary(Opcode::And, setup, setup.ty().int(0b11)?)?;
        Ok(Some(at.cast(Opcode::ZExt, dimensions, at.module().int_type(32))?))
    }

    fn offset_intrinsic(&self) -> Option<&str> {
        self.0.intrinsics.get("global-offset").map(String::as_str)
    }

    fn unused_intrinsic_attributes(&self) -> Vec<(String, String)> {
        let per_axis = Axis::ALL.into_iter().flat_map(|axis| {
            [("local-id", "workitem"), ("group-id", "workgroup")].map(|(key, register)| {
                (self.0.intrinsic(key, axis), format!("amdgpu-no-{register}-id-{}", axis.name()))
            })
        });
        per_axis.chain([(self.0.intrinsic("dispatch-packet", Axis::X), "amdgpu-no-dispatch-ptr".to_owned())]).collect()
    }

    fn device(&self, module: Module<'_>) -> Option<Box<dyn Device>> {
        self.0.has_hardware_of(&names()).then(|| Box::new(AmdgpuDevice::new(module)) as _)
    }

    fn hardware_range(&self, instruction: Instruction<'_>) -> Option<RangeInclusive<u64>> {
        let (_, axis) = self.0.identify(instruction).filter(|&(key, _)| key == "local-id")?;
        // A look-alike has limits of its own.
        instruction.as_call()?.callee().filter(|callee| callee.name().starts_with("llvm.amdgcn."))?;
        let kernel = Some(instruction.function()).filter(|&function| self.is_kernel(function));
        Some(
            0..=kernel
                .and_then(|kernel| self.launch_bounds(kernel).along(axis))
                .unwrap_or(u64::MAX)
                .min(MAX_GROUP_SIZE)
                - 1,
        )
    }

    fn dwarf_address_space(&self, address_space: u32) -> Option<u32> {
        // The number that clang writes for a private pointer.
        (address_space == self.0.address_spaces.private).then_some(1)
    }
}
