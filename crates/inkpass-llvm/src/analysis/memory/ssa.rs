//! LLVM's MemorySSA. A node is named by its instruction or block, and looked up for each question.

use std::ffi::c_void;

use rustc_hash::FxHashSet;

use super::location::{MemoryLocation, RawLocation};
use super::memo::Subject;
use crate::analysis::analyses::{Analyses, FunctionAnalysis};
use crate::analysis::freshness::Manager;
use crate::enums::AccessKind;
use crate::ir::{Block, Function, Instruction, Value};

#[repr(C)]
struct RawAccess<'ir>(AccessKind, Option<Value<'ir>>);

unsafe extern "C" {
    fn ink_memory_access<'ir>(manager: Manager<'ir>, of: Instruction<'ir>) -> RawAccess<'ir>;
    fn ink_memory_phi<'ir>(manager: Manager<'ir>, of: Block<'ir>) -> RawAccess<'ir>;
    fn ink_defining_access<'ir>(manager: Manager<'ir>, of: Instruction<'ir>) -> RawAccess<'ir>;
    fn ink_clobbering_access<'ir>(
        manager: Manager<'ir>,
        of: Instruction<'ir>,
        at: Option<&RawLocation<'ir>>,
    ) -> RawAccess<'ir>;
    fn ink_memory_incoming<'ir>(
        manager: Manager<'ir>,
        block: Block<'ir>,
        index: u32,
        from: &mut Option<Block<'ir>>,
    ) -> RawAccess<'ir>;
    fn ink_memory_users<'ir>(
        manager: Manager<'ir>,
        function: Function<'ir>,
        of: RawAccess<'ir>,
        state: *mut c_void,
        add: unsafe extern "C" fn(*mut c_void, RawAccess<'ir>),
    );
}

/// A node of [`MemorySsa`]. All but a `Use` stand for a state of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryAccess<'ir> {
    /// Memory as the function found it.
    LiveOnEntry,
    /// An instruction that may write memory, or order accesses to it.
    Def(Instruction<'ir>),
    /// An instruction that only reads.
    Use(Instruction<'ir>),
    /// Where states join, at the top of a block.
    Phi(Block<'ir>),
}

impl<'ir> MemoryAccess<'ir> {
    /// Its block, unless it is `LiveOnEntry`.
    pub fn block(self) -> Option<Block<'ir>> {
        match self {
            Self::LiveOnEntry => None,
            Self::Def(instruction) | Self::Use(instruction) => Some(instruction.block()),
            Self::Phi(block) => Some(block),
        }
    }

    fn raw(self) -> RawAccess<'ir> {
        match self {
            Self::LiveOnEntry => RawAccess(AccessKind::LiveOnEntry, None),
            Self::Def(instruction) => RawAccess(AccessKind::Def, Some(instruction.into())),
            Self::Use(instruction) => RawAccess(AccessKind::Use, Some(instruction.into())),
            Self::Phi(block) => RawAccess(AccessKind::Phi, Some(block.into())),
        }
    }
}

impl<'ir> RawAccess<'ir> {
    fn found(self) -> Option<MemoryAccess<'ir>> {
        Some(match self.0 {
            AccessKind::None => return None,
            AccessKind::LiveOnEntry => MemoryAccess::LiveOnEntry,
            AccessKind::Def => MemoryAccess::Def(self.1?.as_instruction()?),
            AccessKind::Use => MemoryAccess::Use(self.1?.as_instruction()?),
            AccessKind::Phi => MemoryAccess::Phi(self.1?.as_block()?),
        })
    }
}

/// Which write each access to memory may see.
///
/// It has no answer for what is erased or in another function, nor while edits have left the function invalid.
pub struct MemorySsa<'ir>(Subject<'ir>);

impl FunctionAnalysis for MemorySsa<'_> {
    type Result<'ir> = MemorySsa<'ir>;
    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> MemorySsa<'ir> {
        MemorySsa(Subject::new(function, analyses))
    }
}

impl<'ir> MemorySsa<'ir> {
    /// The node of `instruction`, if it touches memory.
    pub fn access(&self, instruction: impl Into<Instruction<'ir>>) -> Option<MemoryAccess<'ir>> {
        let instruction = instruction.into();
        // SAFETY: the function is valid, and has the instruction.
        unsafe { ink_memory_access(self.0.manager_for(instruction)?, instruction) }.found()
    }

    /// The phi at the top of `block`, if it has one.
    pub fn phi(&self, block: Block<'ir>) -> Option<MemoryAccess<'ir>> {
        // SAFETY: the function is valid, and has the block.
        unsafe { ink_memory_phi(self.0.manager_for(block)?, block) }.found()
    }

    /// The state that each edge brings to the phi of `block`.
    pub fn incoming(&self, block: Block<'ir>) -> Vec<(MemoryAccess<'ir>, Block<'ir>)> {
        let Some(manager) = self.0.manager_for(block) else { return Vec::new() };
        let entry = |index| {
            let mut from = None;
            // SAFETY: the function is valid, and has the block.
            unsafe { ink_memory_incoming(manager, block, index, &mut from) }.found().zip(from)
        };
        (0..).map_while(entry).collect()
    }

    /// The state that `instruction` starts from. For a read, it may be past writes that leave its location alone.
    pub fn defining_access(&self, instruction: impl Into<Instruction<'ir>>) -> Option<MemoryAccess<'ir>> {
        let instruction = instruction.into();
        // SAFETY: the function is valid, and has the instruction.
        unsafe { ink_defining_access(self.0.manager_for(instruction)?, instruction) }.found()
    }

    /// The nearest state before `instruction` that may have changed what it touches.
    pub fn clobbering_access(&self, instruction: impl Into<Instruction<'ir>>) -> Option<MemoryAccess<'ir>> {
        let instruction = instruction.into();
        // SAFETY: the function is valid, and has the instruction.
        unsafe { ink_clobbering_access(self.0.manager_for(instruction)?, instruction, None) }.found()
    }

    /// The nearest state that may have changed `location` before `instruction`, which touches memory.
    pub fn clobbering_access_of(
        &self,
        location: MemoryLocation<'ir>,
        instruction: impl Into<Instruction<'ir>>,
    ) -> Option<MemoryAccess<'ir>> {
        let (instruction, at) = (instruction.into(), location.within(&self.0)?);
        // SAFETY: the function is valid, and has the instruction and the pointer.
        unsafe { ink_clobbering_access(self.0.manager_for(instruction)?, instruction, Some(&at)) }.found()
    }

    /// The nodes that have `state` as their defining access, or as an entry of their phi. Each comes once.
    pub fn users(&self, state: MemoryAccess<'ir>) -> Vec<MemoryAccess<'ir>> {
        unsafe extern "C" fn add(found: *mut c_void, user: RawAccess<'_>) {
            // SAFETY: the shim passes back the list below.
            unsafe { &mut *found.cast::<Vec<MemoryAccess<'_>>>() }.extend(user.found());
        }
        let (function, raw) = (self.0.function, state.raw());
        let Some(manager) = self.0.manager_for(raw.1.unwrap_or(function.into())) else { return Vec::new() };
        let (mut found, mut seen) = (Vec::<MemoryAccess<'ir>>::new(), FxHashSet::default());
        // SAFETY: the function is valid, and has the node's instruction or block.
        unsafe { ink_memory_users(manager, function, raw, std::ptr::from_mut(&mut found).cast(), add) };
        found.retain(|&user| seen.insert(user));
        found
    }
}
