//! What the executor asks about a GPU. It knows none by itself.

use std::fmt;

use inkpass_llvm::ir::{Function, Global, Module};

/// A kind of GPU, and the way in which a host launches kernels on it.
///
/// With one, a kernel is run on a small grid, and any other function as one work-item of a grid.
pub trait Device {
    /// What lies in the address space with this number.
    fn space(&self, address_space: u32) -> Space;

    /// How `function`, which `module` defines, may be launched.
    fn launches<'ir>(&self, module: Module<'ir>, function: Function<'ir>) -> Launches;

    /// What a function or variable does that the module only declares, if the device provides it.
    fn builtin(&self, declaration: Global<'_>) -> Option<Builtin>;

    /// Whether LLVM's passes for this device know what the library function `name` computes. A change to its calls is
    /// then not checked.
    fn is_library_name(&self, _name: &str) -> bool {
        false
    }
}

impl fmt::Debug for dyn Device {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        to.write_str("Device")
    }
}

/// What lies in an address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Memory of which each work-group has its own. What it holds when the group ends is no result.
    Shared,
    /// Memory that nothing writes while a kernel runs.
    Constant,
    /// Any other.
    Other,
}

/// The launches that a function must be right for. Start from the default and set what you know.
///
/// It is also where a lowering states its contract: both versions are given the same launch, each in its own way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launches {
    /// Whether a host launches it. If not, the bounds are those of any kernel that calls it.
    pub is_kernel: bool,
    /// The only size that a group may have, along x, y and z.
    pub required_size: Option<[u32; 3]>,
    /// The largest group along each axis.
    pub most_size: [u32; 3],
    /// The fewest and the most work-items in a group.
    pub items: std::ops::RangeInclusive<u32>,
    /// The most groups along each axis.
    pub most_groups: [u32; 3],
    /// The size of a full sub-group, from 1 to 64, if it is known.
    pub lanes: Option<u32>,
    /// The kernel that a host launches in this one's place for an offset that is not zero. It takes the same
    /// parameters and then a pointer to the offset, which is three `i32`.
    pub twin: Option<Vec<u8>>,
    /// The integer parameters that are byte offsets into dynamic shared memory, one for each buffer.
    /// An integer is also taken to be one where the first version has a pointer to shared memory.
    pub shared_offsets: Vec<usize>,
}

impl Default for Launches {
    fn default() -> Self {
        Self {
            is_kernel: false,
            required_size: None,
            most_size: [1024, 1024, 64],
            items: 1..=1024,
            most_groups: [0x7fff_ffff, 0xffff, 0xffff],
            lanes: None,
            twin: None,
            shared_offsets: Vec::new(),
        }
    }
}

/// One work-item of a launch. Each array is along x, y and z.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WorkItem {
    /// Its place in its group.
    pub local_id: [u32; 3],
    /// Its group's place in the grid.
    pub group_id: [u32; 3],
    /// The size of each group.
    pub local_size: [u32; 3],
    /// The number of groups. The grid has fewer than 2³² work-items along each axis.
    pub group_count: [u32; 3],
    /// The global offset.
    pub offset: [u32; 3],
    /// The size of a full sub-group, if it is known. A group is cut into them in the order of its linear ids.
    pub lanes: Option<u32>,
}

impl WorkItem {
    /// Its place in its group as one number, in which x varies fastest.
    pub fn linear_id(&self) -> u32 {
        let ([x, y, z], [width, height, _]) = (self.local_id, self.local_size);
        (z * height + y) * width + x
    }

    /// The number of work-items in its group.
    pub fn group_items(&self) -> u32 {
        self.local_size.iter().product()
    }
}

/// What a device's function or variable does for a work-item.
pub struct Builtin(pub(crate) Box<Behaviour>);

type Behaviour = dyn Fn(&WorkItem, &[Option<u64>]) -> Option<Reply>;

impl Builtin {
    /// `reply` is given each scalar of the arguments, or none where that is poison or `undef`. If it gives no reply,
    /// the run is not checked.
    pub fn new(reply: impl Fn(&WorkItem, &[Option<u64>]) -> Option<Reply> + 'static) -> Self {
        Self(Box::new(reply))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        to.write_str("Builtin")
    }
}

/// What one use of a [`Builtin`] comes to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reply {
    /// It returns these scalars, each cut to its type. Any that are missing are left to choice.
    Values(Vec<u64>),
    /// A variable holds these bytes. A function returns a pointer to them, and they are the same for the whole grid.
    /// Those that are none are left to choice.
    Bytes(Vec<Option<u8>>),
    /// It waits for the whole group, and orders the group's accesses to memory.
    Barrier,
    /// It waits for the lanes of the sub-group that have a bit here. With no bits given, it is for those lanes that
    /// come to the same call.
    SubGroup(Option<u64>, Exchange),
}

/// What the lanes that meet at a call do there.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Exchange {
    /// They order their accesses to memory.
    Barrier,
    /// It returns what another lane passes. If that lane is not there, the result is left to choice.
    Read {
        /// Where the value starts among the scalars of the arguments.
        argument: usize,
        /// Whose to read.
        lane: u32,
        /// One more scalar to return after the value.
        flag: Option<bool>,
    },
    /// The same, for one lane that all must name. If they do not, the result is left to choice.
    Broadcast {
        /// Where the value starts among the scalars of the arguments.
        argument: usize,
        /// Whose to read. None stands for the first that is there.
        lane: Option<u32>,
    },
    /// It returns a function of the lanes whose vote is true and of all that are there, a bit for each.
    Vote(bool, fn(u64, u64) -> u64),
}
