//! Instructions that make, address, read and write memory.

use inkwell::AtomicOrdering;
use inkwell::llvm_sys::core::*;

use super::declare::view;
use crate::ir::atomic::AtomicOperation;
use crate::ir::handles::{Instruction, Type, Value};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    fn ink_alignment(instruction: Instruction<'_>) -> u64;
    safe fn ink_is_static_alloca(alloca: Alloca<'_>) -> bool;
    safe fn ink_is_in_alloca(alloca: Alloca<'_>) -> bool;
    safe fn ink_is_swift_error(alloca: Alloca<'_>) -> bool;
}

view! {
    /// `alloca`.
    Alloca {
        /// How many of its type it makes room for.
        count = 0,
    }
}

view! {
    /// `getelementptr`.
    Gep {
        /// The pointer, or vector of pointers, that it starts from.
        pointer = 0,
    }
}

view! {
    /// `load`.
    Load {
        /// Where it reads.
        pointer = 0,
    }
}

view! {
    /// `store`.
    Store {
        /// What it writes.
        value = 0,
        /// Where it writes.
        pointer = 1,
    }
}

view! {
    /// `atomicrmw`.
    AtomicUpdate {
        /// Where it reads and writes.
        pointer = 0,
        /// The second operand of its operation.
        value = 1,
    }
}

view! {
    /// `cmpxchg`.
    CompareExchange {
        /// Where it reads and writes.
        pointer = 0,
        /// What must be in memory for it to write.
        expected = 1,
        /// What it writes.
        desired = 2,
    }
}

view! {
    /// `fence`.
    Fence {}
}

/// How a load, store, `atomicrmw` or `cmpxchg` touches memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccessMode {
    /// The alignment that the pointer is promised to have, in bytes.
    pub alignment: u64,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// Its ordering; for a `cmpxchg`, that on success.
    pub ordering: AtomicOrdering,
    /// Its synchronization scope. Empty for the whole system, and if it is not atomic.
    pub scope: String,
}

impl AccessMode {
    /// An access that is neither volatile nor atomic.
    pub fn aligned(alignment: u64) -> Self {
        Self { alignment, is_volatile: false, ordering: AtomicOrdering::NotAtomic, scope: String::new() }
    }
}

fn ordering_of(instruction: Instruction<'_>) -> AtomicOrdering {
    instruction.atomic().map_or(AtomicOrdering::NotAtomic, |atomic| atomic.ordering)
}

fn scope_of(instruction: Instruction<'_>) -> String {
    instruction.atomic().map(|atomic| atomic.scope).unwrap_or_default()
}

macro_rules! accesses_memory {
    ($($name:ident),*) => {$(
        impl $name<'_> {
            /// The alignment that the pointer is promised to have, in bytes.
            pub fn alignment(self) -> u64 {
                // SAFETY: the instruction accesses memory.
                unsafe { ink_alignment(self.0) }
            }

            /// Whether it is `volatile`.
            pub fn is_volatile(self) -> bool {
                // SAFETY: the instruction accesses memory.
                unsafe { LLVMGetVolatile(self.raw()) != 0 }
            }

            /// Its ordering; for a `cmpxchg`, that on success.
            pub fn ordering(self) -> AtomicOrdering {
                ordering_of(self.0)
            }

            /// Its synchronization scope. Empty for the whole system, and if it is not atomic.
            pub fn scope(self) -> String {
                scope_of(self.0)
            }

            /// Its alignment, volatility, ordering and scope together, as a builder takes them.
            pub fn mode(self) -> AccessMode {
                let (alignment, is_volatile) = (self.alignment(), self.is_volatile());
                AccessMode { alignment, is_volatile, ordering: self.ordering(), scope: self.scope() }
            }
        }
    )*};
}

accesses_memory!(Load, Store, AtomicUpdate, CompareExchange);

impl Load<'_> {
    /// Whether it is neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        self.is_simple_access()
    }
}

impl Store<'_> {
    /// Whether it is neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        self.is_simple_access()
    }
}

impl AtomicUpdate<'_> {
    /// What it does to the value in memory.
    pub fn operation(self) -> AtomicOperation {
        // SAFETY: the instruction is an `atomicrmw`.
        AtomicOperation::from_raw(unsafe { LLVMGetAtomicRMWBinOp(self.raw()) })
    }
}

impl CompareExchange<'_> {
    /// Its ordering when memory does not hold what was expected.
    pub fn failure_ordering(self) -> AtomicOrdering {
        // SAFETY: the instruction is a `cmpxchg`.
        unsafe { LLVMGetCmpXchgFailureOrdering(self.raw()) }.into()
    }

    /// Whether it may fail although memory holds what was expected.
    pub fn is_weak(self) -> bool {
        // SAFETY: the instruction is a `cmpxchg`.
        unsafe { LLVMGetWeak(self.raw()) != 0 }
    }
}

impl Fence<'_> {
    /// Its ordering.
    pub fn ordering(self) -> AtomicOrdering {
        ordering_of(self.0)
    }

    /// Its synchronization scope. Empty for the whole system.
    pub fn scope(self) -> String {
        scope_of(self.0)
    }
}

impl<'ir> Alloca<'ir> {
    /// The type that it makes room for.
    pub fn allocated_type(self) -> Type<'ir> {
        // SAFETY: the instruction is an `alloca`.
        unsafe { Type::new(LLVMGetAllocatedType(self.raw())) }
    }

    /// The alignment of the room, in bytes.
    pub fn alignment(self) -> u64 {
        // SAFETY: the instruction is an `alloca`.
        unsafe { ink_alignment(self.0) }
    }

    /// The address space of the room.
    pub fn address_space(self) -> u32 {
        self.ty().address_space().unwrap_or(0)
    }

    /// The size of the room in bytes, if that is fixed.
    pub fn size(self) -> Option<u64> {
        self.function().parent()?.size_of(self.allocated_type())?.checked_mul(self.count().as_u64()?)
    }

    /// Whether it is part of the function's fixed frame: in the entry block, with a constant count.
    pub fn is_static(self) -> bool {
        ink_is_static_alloca(self)
    }

    /// Whether it is marked `inalloca`, and so holds a call's arguments.
    pub fn is_in_alloca(self) -> bool {
        ink_is_in_alloca(self)
    }

    /// Whether it is marked `swifterror`.
    pub fn is_swift_error(self) -> bool {
        ink_is_swift_error(self)
    }
}

impl<'ir> Gep<'ir> {
    /// The type that the first index steps over, and the others lead into.
    pub fn source_type(self) -> Type<'ir> {
        // SAFETY: the instruction is a `getelementptr`.
        unsafe { Type::new(LLVMGetGEPSourceElementType(self.raw())) }
    }

    /// The indices.
    pub fn indices(self) -> Snapshot<Value<'ir>> {
        snapshot(self.operands().skip(1))
    }
}
