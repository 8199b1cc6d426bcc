//! A stretch of memory.

use super::memo::Subject;
use crate::enums::Reach;
use crate::ir::{Instruction, TypeKind, Value};

/// The memory at a pointer. [`AliasAnalysis::location`](super::AliasAnalysis::location) gives that of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryLocation<'ir> {
    pointer: Value<'ir>,
    reach: Reach,
    bytes: u64,
    /// The access whose `!tbaa`, `!alias.scope` and `!noalias` hold for it.
    source: Option<Instruction<'ir>>,
}

/// The shim's `Location`.
#[repr(C)]
pub(super) struct RawLocation<'ir> {
    pointer: Option<Value<'ir>>,
    reach: Reach,
    bytes: u64,
    pub(super) source: Option<Instruction<'ir>>,
}

impl<'ir> RawLocation<'ir> {
    pub(super) fn found(self) -> Option<MemoryLocation<'ir>> {
        Some(MemoryLocation { pointer: self.pointer?, reach: self.reach, bytes: self.bytes, source: self.source })
    }
}

impl<'ir> MemoryLocation<'ir> {
    /// LLVM keeps flags in the top bits of a size.
    const MOST_BYTES: u64 = 1 << 60;

    /// So many bytes, from `pointer` on.
    pub fn new(pointer: impl Into<Value<'ir>>, bytes: u64) -> Self {
        if bytes > Self::MOST_BYTES {
            return Self::after(pointer);
        }
        Self { pointer: pointer.into(), reach: Reach::Exactly, bytes, source: None }
    }

    /// Any bytes from `pointer` on.
    pub fn after(pointer: impl Into<Value<'ir>>) -> Self {
        Self { pointer: pointer.into(), reach: Reach::Onwards, bytes: 0, source: None }
    }

    /// Any bytes of the object that `pointer` points into.
    pub fn around(pointer: impl Into<Value<'ir>>) -> Self {
        Self::after(pointer).widened()
    }

    /// The pointer.
    pub fn pointer(self) -> Value<'ir> {
        self.pointer
    }

    /// The most bytes that it covers, if that is known.
    pub fn bytes(self) -> Option<u64> {
        matches!(self.reach, Reach::Exactly | Reach::AtMost).then_some(self.bytes)
    }

    pub(super) fn widened(self) -> Self {
        Self { reach: Reach::Anywhere, bytes: 0, ..self }
    }

    /// The location for LLVM, if it is at a live pointer that `subject` can use.
    pub(super) fn within(self, subject: &Subject<'ir>) -> Option<RawLocation<'ir>> {
        if self.pointer.ty().kind() != TypeKind::Pointer || !subject.knows(self.pointer) {
            return None;
        }
        let source = self.source.filter(|&source| subject.knows(source));
        Some(RawLocation { pointer: Some(self.pointer), reach: self.reach, bytes: self.bytes, source })
    }
}
