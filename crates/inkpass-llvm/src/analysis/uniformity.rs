//! LLVM's uniformity analysis.

use super::costs::target_of;
use super::freshness::Manager;
use super::subject::{Opaque, subject_analysis};
use crate::ir::{Block, Function, Instruction, Use, Value};

unsafe extern "C" {
    fn ink_uniformity<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_is_uniform(uniformity: Opaque, value: Value<'_>) -> bool;
    fn ink_is_uniform_use(uniformity: Opaque, user: Instruction<'_>, index: u32) -> bool;
    fn ink_is_uniform_branch(uniformity: Opaque, block: Block<'_>) -> bool;
}

subject_analysis! {
    /// What is the same in all the threads of a warp or wavefront that reach it together.
    ///
    /// On a processor that has no such threads, everything is. Nothing is if this build has no back end for the
    /// module's triple, or while edits have left the function invalid.
    Uniformity
}

impl<'ir> Uniformity<'ir> {
    fn about(&self, value: Value<'ir>) -> Option<Opaque> {
        // This also gives the manager its back end, without which LLVM would call everything uniform.
        let (manager, _) = target_of(self.0).filter(|_| self.0.holds(value))?;
        // SAFETY: the manager is current, and the function valid.
        Some(unsafe { ink_uniformity(manager, self.0.function) })
    }

    /// Whether `value` is uniform where it is computed.
    pub fn is_uniform(&self, value: impl Into<Value<'ir>>) -> bool {
        let value = value.into();
        // SAFETY: the result is current, and the value is its function's or a constant.
        self.about(value).is_some_and(|result| unsafe { ink_is_uniform(result, value) })
    }

    /// Whether an operand is uniform where it is used. One that is uniform inside a loop is not after it, if threads
    /// leave that loop in different iterations.
    pub fn is_uniform_use(&self, at: Use<'ir>) -> bool {
        let Some(user) = at.user.as_instruction().filter(|user| user.operand(at.index).is_some()) else { return false };
        // SAFETY: the result is current, and the user is its function's and has that operand.
        self.about(*user).is_some_and(|result| unsafe { ink_is_uniform_use(result, user, at.index as u32) })
    }

    /// Whether the threads that reach the end of `block` together all go the same way.
    pub fn is_uniform_branch(&self, block: Block<'ir>) -> bool {
        // SAFETY: the result is current, and the block is its function's.
        self.about(*block).is_some_and(|result| unsafe { ink_is_uniform_branch(result, block) })
    }
}
