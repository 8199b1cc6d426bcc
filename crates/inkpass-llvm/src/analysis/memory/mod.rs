//! What may touch which memory, and what may run earlier than it does.

mod aliases;
mod location;
mod memo;
mod speculation;
mod ssa;

pub use aliases::AliasAnalysis;
pub use location::MemoryLocation;
pub use speculation::Speculation;
pub use ssa::{MemoryAccess, MemorySsa};

pub use crate::enums::AliasResult;
