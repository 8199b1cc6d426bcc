//! What the editor records, and analyses depend on.

bitflags::bitflags! {
    /// What a pass has changed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Changes: u8 {
        /// Any instruction.
        const INSTRUCTIONS = 1;
        /// Blocks, or the edges between them.
        const CONTROL_FLOW = 2;
        /// Who calls, or holds the address of, which function; and the set of functions.
        const CALLS = 4;
        /// Attributes, metadata and globals, which can break a module beyond the function at hand.
        const ANNOTATIONS = 8;
        /// Metadata was attached or removed other than with its instruction, so it may be invalid.
        const METADATA = 16;
        /// Instructions were hoisted in a way that keeps the function valid, its loops closed and MemorySSA right.
        const HOISTING = 32;
    }
}

impl Changes {
    /// Whether valid IR may have become invalid.
    pub(crate) fn needs_verifying(self) -> bool {
        !(self - Self::HOISTING).is_empty()
    }
}
