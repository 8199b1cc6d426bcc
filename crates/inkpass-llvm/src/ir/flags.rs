//! The flags of instructions and constant expressions.

use super::handles::{Instruction, Value};

unsafe extern "C" {
    safe fn ink_flags(value: Value<'_>) -> u32;
}

// shim/flags.h has the same bits.
bitflags::bitflags! {
    /// The promises that an instruction may carry.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `reassoc`.
        const REASSOC = 1;
        /// `nnan`.
        const NO_NANS = 1 << 1;
        /// `ninf`.
        const NO_INFINITIES = 1 << 2;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 3;
        /// `arcp`.
        const ALLOW_RECIPROCAL = 1 << 4;
        /// `contract`.
        const CONTRACT = 1 << 5;
        /// `afn`.
        const APPROXIMATE_FUNCTIONS = 1 << 6;
        /// `fast`: all of the above.
        const FAST = 0x7f;
        /// `nuw`.
        const NUW = 1 << 8;
        /// `nsw`.
        const NSW = 1 << 9;
        /// `exact`.
        const EXACT = 1 << 10;
        /// `disjoint`.
        const DISJOINT = 1 << 11;
        /// `nneg`.
        const NON_NEGATIVE = 1 << 12;
        /// `inbounds`.
        const IN_BOUNDS = 1 << 13;
        /// `samesign`.
        const SAME_SIGN = 1 << 14;
        /// `nusw`. `inbounds` implies it, and is given without it.
        const NUSW = 1 << 15;
    }
}

impl Value<'_> {
    pub(super) fn operation_flags(self) -> Flags {
        Flags::from_bits_truncate(ink_flags(self))
    }
}

impl Instruction<'_> {
    /// The flags that the instruction carries.
    pub fn flags(self) -> Flags {
        self.operation_flags()
    }
}
