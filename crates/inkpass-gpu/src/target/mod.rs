//! What the passes know about a GPU.

mod amdgpu;
mod amdgpu_device;
mod file;
mod names;
mod nvptx;
mod nvptx_device;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use inkpass::device::Device;
use inkpass::edit::Builder;
use inkpass::ir::{AtomicOrdering, Function, Instruction, Metadata, Module, Type, Value};
use inkpass::{Diagnostic, PassCx, Result};

/// One of a grid's three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Dimension 0.
    X,
    /// Dimension 1.
    Y,
    /// Dimension 2.
    Z,
}

impl Axis {
    /// The three, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// `x`, `y` or `z`.
    pub fn name(self) -> &'static str {
        ["x", "y", "z"][self as usize]
    }
}

/// What a work-item can ask the hardware about one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// Its place in its group.
    LocalId,
    /// Its group's place in the grid.
    GroupId,
    /// The number of work-items in a group.
    LocalSize,
    /// The number of work-items in the grid.
    GlobalSize,
    /// The number of groups.
    GroupCount,
}

/// Who must see a work-item's earlier writes once it is past a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryScope {
    /// Its work-group.
    Group,
    /// The whole GPU.
    Device,
    /// The host and other GPUs too.
    System,
}

/// The address spaces that the passes put pointers in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSpaces {
    /// That of `alloca`s, and of the pointer through which helpers read the global offset.
    /// Unless it is 0, it is taken to have no global variables.
    pub private: u32,
    /// That of an aggregate kernel parameter. If it is not `private`, a twin copies its offset on entry.
    pub kernel_argument: u32,
    /// That of the memory that a work-group shares.
    pub shared: u32,
}

/// The sizes of group that a kernel may be launched with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchBounds {
    /// The only size, along x, y and z.
    pub required: Option<[u64; 3]>,
    /// The most work-items in all.
    pub most_items: Option<u64>,
}

impl LaunchBounds {
    /// What OpenCL's and SYCL's metadata says.
    pub fn stated_by(kernel: Function<'_>) -> Self {
        let sizes = |kind| {
            let mut sizes = [1; 3];
            for (size, operand) in sizes.iter_mut().zip(kernel.metadata(kind)?.operands()) {
                let Metadata::Value(value) = operand else { return None };
                *size = value.as_u64()?;
            }
            Some(sizes)
        };
        let most = sizes("max_work_group_size").and_then(|sizes| sizes.into_iter().try_fold(1, u64::checked_mul));
        Self { required: sizes("reqd_work_group_size"), most_items: most }
    }

    /// The most work-items along `axis`.
    pub(crate) fn along(self, axis: Axis) -> Option<u64> {
        self.required.map(|sizes| sizes[axis as usize]).or(self.most_items).filter(|&bound| bound > 0)
    }
}

/// How a kernel takes an aggregate parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// `byval`.
    ByValue,
    /// `byref`. Such a kernel cannot be called from device code.
    ByReference,
}

/// Builds an `i64` with a bit for each member of the sub-group, if the target has sub-groups.
pub type BuildMembers<'a, 'ir> = dyn FnMut(&mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> + 'a;

/// A family of GPUs. Implement it and [`Targets::add`] it to lower for one that inkpass does not know.
pub trait Target: Send + Sync + 'static {
    /// Whether modules with this triple are for this target.
    fn handles(&self, triple: &str) -> bool;

    /// LLVM's numbers for the calling conventions that mark a kernel.
    fn kernel_conventions(&self) -> &[u32];

    /// Where pointers live.
    fn address_spaces(&self) -> AddressSpaces;

    /// How a twin takes the global offset.
    fn passing(&self) -> Passing;

    /// Builds the answer to `query` along `axis`, as a value of the integer type `size`.
    fn query<'ir>(&self, at: &mut Builder<'_, 'ir>, query: Query, axis: Axis, size: Type<'ir>) -> Result<Value<'ir>>;

    /// Builds a barrier for the work-group.
    fn barrier(&self, at: &mut Builder<'_, '_>, scope: MemoryScope) -> Result<()>;

    /// Builds a fence that acquires, releases or both. Returns false, having built nothing, if it cannot.
    fn fence(&self, _at: &mut Builder<'_, '_>, _ordering: AtomicOrdering, _scope: MemoryScope) -> Result<bool> {
        Ok(false)
    }

    /// Builds the size of a full sub-group, at most 64, as an `i32`; or nothing if the target has no sub-groups.
    ///
    /// A group must be cut into sub-groups in the order of its work-items' linear ids.
    fn sub_group_lanes<'ir>(&self, _at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        Ok(None)
    }

    /// Builds a barrier for the sub-group. Returns false, having built nothing, if it cannot.
    fn sub_group_barrier<'ir>(
        &self,
        _at: &mut Builder<'_, 'ir>,
        _scope: MemoryScope,
        _members: &mut BuildMembers<'_, 'ir>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Builds the number of dimensions of the launch as an `i32`, or nothing if the hardware does not know it.
    fn work_dimensions<'ir>(&self, _at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        Ok(None)
    }

    /// The type of `size_t` in `module`.
    fn size_type<'ir>(&self, module: Module<'ir>) -> Type<'ir> {
        module.int_type(64)
    }

    /// The name of an intrinsic of the target's own that returns a pointer to the global offset.
    fn offset_intrinsic(&self) -> Option<&str> {
        None
    }

    /// Pairs of an intrinsic and a function attribute that promises the back end that it is never reached.
    fn unused_intrinsic_attributes(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// What the hardware and the kernel's launch bounds allow the result of `instruction` to be, read as unsigned.
    fn hardware_range(&self, _instruction: Instruction<'_>) -> Option<RangeInclusive<u64>> {
        None
    }

    /// What the attributes and metadata of `kernel` say about the size of its groups.
    fn launch_bounds(&self, kernel: Function<'_>) -> LaunchBounds {
        LaunchBounds::stated_by(kernel)
    }

    /// The number that DWARF has for an address space, if it needs one.
    fn dwarf_address_space(&self, _address_space: u32) -> Option<u32> {
        None
    }

    /// What the target's own intrinsics do, for validation. Without it, code that uses a work-item builtin is not checked.
    ///
    /// The builtins, the [`launch_bounds`](Self::launch_bounds), and all that concerns kernels and twins are added to it.
    fn device(&self, _module: Module<'_>) -> Option<Box<dyn Device>> {
        None
    }

    /// Whether `function` is a kernel.
    fn is_kernel(&self, function: Function<'_>) -> bool {
        self.kernel_conventions().contains(&function.calling_convention())
    }
}

/// The GPUs that the passes know.
#[derive(Clone)]
pub struct Targets(Vec<Arc<dyn Target>>);

impl Targets {
    /// NVPTX and AMDGPU.
    pub fn built_in() -> Self {
        Self(vec![Arc::new(nvptx::Nvptx(nvptx::names())), Arc::new(amdgpu::Amdgpu(amdgpu::names()))])
    }

    /// Adds a target. Where two handle a triple, the later one wins.
    pub fn add(&mut self, target: impl Target) {
        self.0.push(Arc::new(target));
    }

    /// Adds the target that a TOML file describes: see `docs/targets.md`.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.0.push(file::load(path.as_ref())?);
        Ok(())
    }

    /// The target that handles `triple`.
    pub fn find(&self, triple: &str) -> Option<&dyn Target> {
        self.find_shared(triple).map(Arc::as_ref)
    }

    pub(crate) fn find_shared(&self, triple: &str) -> Option<&Arc<dyn Target>> {
        self.0.iter().rev().find(|target| target.handles(triple))
    }

    /// The target of the module that a pass runs on. If there is none, it warns that the pass does nothing.
    pub fn for_module(&self, cx: &PassCx<'_>) -> Option<&dyn Target> {
        let triple = cx.module().triple();
        let found = self.find(&triple);
        if found.is_none() {
            let problem = match triple.as_str() {
                "" => "the module has no target triple".to_owned(),
                _ => format!("`{triple}` is no GPU that inkpass knows"),
            };
            let help = "name the GPU with `-mtriple`, or describe it with `--target-file` or a `Target` of your own";
            cx.report_once(Diagnostic::warning(format!("{problem}, so the pass changes nothing")).help(help));
        }
        found
    }
}
