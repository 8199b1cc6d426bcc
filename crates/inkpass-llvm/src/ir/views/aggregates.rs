//! Instructions on the parts of vectors, structures and arrays.

use inkwell::llvm_sys::core::*;

use super::declare::view;
use crate::ir::handles::{Instruction, Value};

view! {
    /// `extractelement`.
    ExtractElement {
        /// The vector.
        vector = 0,
        /// The lane.
        index = 1,
    }
}

view! {
    /// `insertelement`.
    InsertElement {
        /// The vector that gives the other lanes.
        vector = 0,
        /// What the lane becomes.
        element = 1,
        /// The lane.
        index = 2,
    }
}

view! {
    /// `shufflevector`.
    Shuffle {
        /// The vector whose lanes are numbered first.
        left = 0,
        /// The vector whose lanes follow.
        right = 1,
    }
}

view! {
    /// `extractvalue`.
    ExtractValue {
        /// The structure or array.
        aggregate = 0,
    }
}

view! {
    /// `insertvalue`.
    InsertValue {
        /// The structure or array that gives the other parts.
        aggregate = 0,
        /// What the part becomes.
        part = 1,
    }
}

impl Shuffle<'_> {
    /// For each lane of the result, the lane that it takes, or none for poison.
    pub fn mask(self) -> Vec<Option<u32>> {
        // SAFETY: the instruction is a `shufflevector`, and every index is in range.
        unsafe {
            let lanes = 0..LLVMGetNumMaskElements(self.raw());
            lanes.map(|lane| LLVMGetMaskValue(self.raw(), lane).try_into().ok()).collect()
        }
    }
}

/// # Safety
/// `instruction` is an `extractvalue` or an `insertvalue`.
unsafe fn path_of(instruction: Instruction<'_>) -> Vec<u32> {
    // SAFETY: the caller's promise. Such an instruction has at least one index.
    unsafe {
        std::slice::from_raw_parts(LLVMGetIndices(instruction.raw()), LLVMGetNumIndices(instruction.raw()) as usize)
    }
    .to_vec()
}

impl ExtractValue<'_> {
    /// The indices that lead to the part, outermost first.
    pub fn path(self) -> Vec<u32> {
        // SAFETY: the instruction is an `extractvalue`.
        unsafe { path_of(self.0) }
    }
}

impl InsertValue<'_> {
    /// The indices that lead to the part, outermost first.
    pub fn path(self) -> Vec<u32> {
        // SAFETY: the instruction is an `insertvalue`.
        unsafe { path_of(self.0) }
    }
}
