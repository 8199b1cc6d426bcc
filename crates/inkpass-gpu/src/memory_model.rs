//! The numbers that OpenCL C and SPIR-V have for memory scopes and orders.
//!
//! Each function takes the argument of a builtin. One that is no constant, as in SYCL at `-O0`, may be anything,
//! and so reads as the strongest.

use inkpass::ir::{AtomicOrdering, Value};

use crate::target::MemoryScope;

/// Reads OpenCL C's `memory_scope`. Those within a work-group read as the group.
pub fn opencl_scope(scope: Value<'_>) -> MemoryScope {
    match scope.as_u64() {
        Some(0 | 1 | 4) => MemoryScope::Group,
        Some(2) => MemoryScope::Device,
        _ => MemoryScope::System,
    }
}

/// Reads SPIR-V's `Scope`. Those within a work-group read as the group.
pub fn spirv_scope(scope: Value<'_>) -> MemoryScope {
    match scope.as_u64() {
        None | Some(0) => MemoryScope::System,
        Some(1) => MemoryScope::Device,
        Some(_) => MemoryScope::Group,
    }
}

/// Reads OpenCL C's `memory_order`.
pub fn opencl_ordering(order: Value<'_>) -> AtomicOrdering {
    match order.as_u64() {
        Some(0) => AtomicOrdering::Monotonic,
        Some(1 | 2) => AtomicOrdering::Acquire,
        Some(3) => AtomicOrdering::Release,
        Some(4) => AtomicOrdering::AcquireRelease,
        _ => AtomicOrdering::SequentiallyConsistent,
    }
}

/// Reads the order in SPIR-V's `Memory Semantics`.
pub fn spirv_ordering(semantics: Value<'_>) -> AtomicOrdering {
    match semantics.as_u64().map(|bits| bits & 0x1e) {
        Some(0) => AtomicOrdering::Monotonic,
        Some(0x2) => AtomicOrdering::Acquire,
        Some(0x4) => AtomicOrdering::Release,
        Some(0x6 | 0x8) => AtomicOrdering::AcquireRelease,
        _ => AtomicOrdering::SequentiallyConsistent,
    }
}
