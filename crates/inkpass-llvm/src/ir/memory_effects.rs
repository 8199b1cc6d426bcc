//! Which memory a function or call may read and write.

use super::attribute::{Attribute, Attributed, Slot};
use super::handles::{Call, Function, Module};
use crate::edit_error::Result;
use crate::versions::memory_place as place;

unsafe extern "C" {
    safe fn ink_call_memory(call: Call<'_>) -> u32;
}

bitflags::bitflags! {
    /// How a kind of memory may be touched.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Access: u64 {
        /// It may be read.
        const READ = 1;
        /// It may be written.
        const WRITE = 2;
    }
}

/// What a `memory(…)` attribute allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(u64);

impl Memory {
    /// `memory(none)`.
    pub const NONE: Self = Self(0);
    /// `memory(readwrite)`, which is the same as no attribute.
    pub const ANY: Self = Self((1 << (2 * place::COUNT)) - 1);

    fn at(self, place: u32) -> Access {
        Access::from_bits_truncate(self.0 >> (2 * place))
    }

    fn allow(self, place: u32, access: Access) -> Self {
        Self(self.0 | (access & Access::all()).bits() << (2 * place))
    }

    /// The access to memory that pointer arguments lead to.
    pub fn arguments(self) -> Access {
        self.at(place::ARGUMENTS)
    }

    /// The access to memory that the module cannot see, such as an allocator's state.
    pub fn inaccessible(self) -> Access {
        self.at(place::INACCESSIBLE)
    }

    /// The access to `errno`. Before LLVM 21 that is [`other`](Self::other) memory.
    pub fn errno(self) -> Access {
        self.at(place::ERRNO)
    }

    /// The access to globals and other ordinary memory.
    pub fn other(self) -> Access {
        self.at(place::OTHER)
    }

    /// The access to memory of any kind.
    pub fn anywhere(self) -> Access {
        (0..place::COUNT).map(|place| self.at(place)).collect()
    }

    /// The same, also allowing `access` through pointer arguments.
    pub fn allow_arguments(self, access: Access) -> Self {
        self.allow(place::ARGUMENTS, access)
    }

    /// The same, also allowing `access` to memory that the module cannot see.
    pub fn allow_inaccessible(self, access: Access) -> Self {
        self.allow(place::INACCESSIBLE, access)
    }

    /// The same, also allowing `access` to `errno`.
    pub fn allow_errno(self, access: Access) -> Self {
        self.allow(place::ERRNO, access)
    }

    /// The same, also allowing `access` to globals and other ordinary memory.
    pub fn allow_other(self, access: Access) -> Self {
        self.allow(place::OTHER, access)
    }

    /// The same, also allowing `access` to memory of any kind.
    pub fn allow_anywhere(self, access: Access) -> Self {
        (0..place::COUNT).fold(self, |memory, place| memory.allow(place, access))
    }
}

impl Attributed<'_> {
    /// The `memory(…)` attribute. Without one, any access is allowed.
    pub fn memory(self) -> Option<Memory> {
        self.get(Slot::Function, "memory")?.as_int().map(Memory)
    }
}

impl Function<'_> {
    /// What the function may touch.
    pub fn memory(self) -> Memory {
        self.attributes().memory().unwrap_or(Memory::ANY)
    }
}

impl Call<'_> {
    /// What the call may touch, by its own attributes, its callee's and its operand bundles.
    pub fn memory(self) -> Memory {
        Memory(ink_call_memory(self).into())
    }
}

impl<'ir> Module<'ir> {
    /// `memory(…)`.
    pub fn memory_attribute(self, memory: Memory) -> Result<Attribute<'ir>> {
        self.int_attribute("memory", memory.0)
    }
}
