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
    }
}
