//! LLVM's alias analysis.

use rustc_hash::FxHashSet;

use super::location::{MemoryLocation, RawLocation};
use super::memo::{Memo, Subject};
use crate::analysis::analyses::{Analyses, FunctionAnalysis};
use crate::analysis::freshness::Manager;
use crate::analysis::loops::Loop;
use crate::enums::AliasResult;
use crate::ir::{Block, Call, Function, Instruction, Metadata, Node, TypeKind};

/// The most reads or writes in a loop that one question is put to, so that to ask about each load takes linear time.
const MOST_ACCESSES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Touch {
    Read,
    Write,
}

#[repr(C)]
struct Effect {
    reads: bool,
    writes: bool,
}

const ANY_EFFECT: Effect = Effect { reads: true, writes: true };

unsafe extern "C" {
    fn ink_location_of(access: Instruction<'_>) -> RawLocation<'_>;
    fn ink_argument_location<'ir>(manager: Manager<'ir>, call: Call<'ir>, index: u32) -> RawLocation<'ir>;
    fn ink_alias<'ir>(
        manager: Manager<'ir>,
        f: Function<'ir>,
        a: &RawLocation<'ir>,
        b: &RawLocation<'ir>,
    ) -> AliasResult;
    fn ink_effect_on_location<'ir>(manager: Manager<'ir>, of: Instruction<'ir>, on: &RawLocation<'ir>) -> Effect;
    fn ink_effect_on_call<'ir>(manager: Manager<'ir>, of: Instruction<'ir>, on: Call<'ir>) -> Effect;
    fn ink_is_constant_memory<'ir>(manager: Manager<'ir>, function: Function<'ir>, at: &RawLocation<'ir>) -> bool;
    fn ink_declared_scope(instruction: Instruction<'_>) -> Option<Node<'_>>;
    safe fn ink_may_write_anything(instruction: Instruction<'_>) -> bool;
    fn ink_find_accesses<'ir>(
        manager: Manager<'ir>,
        function: Function<'ir>,
        candidates: *const Instruction<'ir>,
        count: usize,
        at: &RawLocation<'ir>,
        writes: bool,
        across_iterations: bool,
        trust_scopes: bool,
        found: *mut Instruction<'ir>,
        room: usize,
    ) -> usize;
}

/// Which accesses may touch the same memory.
///
/// It gives the answer that promises least for what is erased or in another function, and while edits have left the
/// function invalid.
pub struct AliasAnalysis<'ir> {
    subject: Subject<'ir>,
    /// By header.
    loops: Memo<Block<'ir>, Option<LoopAccesses<'ir>>>,
}

struct LoopAccesses<'ir> {
    readers: Vec<Instruction<'ir>>,
    writers: Vec<Instruction<'ir>>,
    /// The alias scopes that begin anew in the loop, and so say nothing of two iterations.
    scopes: FxHashSet<Node<'ir>>,
}

impl<'ir> LoopAccesses<'ir> {
    /// # Safety
    /// The loop's function is valid.
    unsafe fn of(within: Loop<'_, 'ir>) -> Self {
        let (mut readers, mut writers, mut scopes) = (Vec::new(), Vec::new(), FxHashSet::default());
        for instruction in within.blocks().iter().flat_map(|block| block.instructions()) {
            // SAFETY: the verifier has checked that a declaration names one scope.
            match unsafe { ink_declared_scope(instruction) } {
                Some(scope) => drop(scopes.insert(scope)),
                None => {
                    readers.extend(instruction.may_read_memory().then_some(instruction));
                    writers.extend(ink_may_write_anything(instruction).then_some(instruction));
                }
            }
        }
        Self { readers, writers, scopes }
    }

    fn declares_scope_of(&self, access: Instruction<'ir>) -> bool {
        let lists = ["alias.scope", "noalias"].into_iter().filter_map(|kind| access.metadata(kind));
        let is_declared = |scope| matches!(scope, Metadata::Node(scope) if self.scopes.contains(&scope));
        !self.scopes.is_empty() && lists.flat_map(|list| list.operands()).any(is_declared)
    }
}

impl FunctionAnalysis for AliasAnalysis<'_> {
    type Result<'ir> = AliasAnalysis<'ir>;
    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> AliasAnalysis<'ir> {
        AliasAnalysis { subject: Subject::new(function, analyses), loops: Memo::new() }
    }
}

impl<'ir> AliasAnalysis<'ir> {
    /// What a `load`, `store`, `atomicrmw`, `cmpxchg` or `va_arg` touches, with its alias metadata.
    pub fn location(&self, access: impl Into<Instruction<'ir>>) -> Option<MemoryLocation<'ir>> {
        let access = access.into();
        self.subject.manager_for(access)?;
        // SAFETY: the instruction is live, in a valid function.
        unsafe { ink_location_of(access) }.found()
    }

    /// What `call` may touch through the pointer that is its argument `index`, such as the target of a `memcpy`.
    pub fn argument_location(&self, call: Call<'ir>, index: usize) -> Option<MemoryLocation<'ir>> {
        call.arguments().nth(index).filter(|argument| argument.ty().kind() == TypeKind::Pointer)?;
        let manager = self.subject.manager_for(call)?;
        // SAFETY: the call is in the valid function, and has that pointer.
        unsafe { ink_argument_location(manager, call, index as u32) }.found()
    }

    fn prepare(&self, location: MemoryLocation<'ir>) -> Option<(Manager<'ir>, RawLocation<'ir>)> {
        Some((self.subject.manager_for(location.pointer())?, location.within(&self.subject)?))
    }

    /// Whether `a` and `b` overlap. Inside a loop, both are taken in the same iteration.
    pub fn alias(&self, a: MemoryLocation<'ir>, b: MemoryLocation<'ir>) -> AliasResult {
        let (Some((manager, a)), Some(b)) = (self.prepare(a), b.within(&self.subject)) else { return AliasResult::May };
        // SAFETY: the function is valid, and both are at pointers that it can use.
        unsafe { ink_alias(manager, self.subject.function, &a, &b) }
    }

    fn effect(&self, instruction: Instruction<'ir>, location: MemoryLocation<'ir>) -> Effect {
        match self.prepare(location) {
            // SAFETY: the function is valid, and has the instruction and the pointer.
            Some((manager, at)) if self.subject.knows(instruction) => unsafe {
                ink_effect_on_location(manager, instruction, &at)
            },
            _ => ANY_EFFECT,
        }
    }

    /// Whether `instruction`, which may be a call, may read `location`.
    pub fn may_read(&self, instruction: impl Into<Instruction<'ir>>, location: MemoryLocation<'ir>) -> bool {
        self.effect(instruction.into(), location).reads
    }

    /// Whether `instruction` may write `location`. A fence, or an atomic that orders other accesses, counts as doing so.
    pub fn may_write(&self, instruction: impl Into<Instruction<'ir>>, location: MemoryLocation<'ir>) -> bool {
        self.effect(instruction.into(), location).writes
    }

    /// Whether `instruction` and `call` may touch the same memory, so that their order may matter.
    pub fn may_conflict(&self, instruction: impl Into<Instruction<'ir>>, call: Call<'ir>) -> bool {
        let instruction = instruction.into();
        let Some(manager) = self.subject.manager_for(instruction).filter(|_| self.subject.knows(call)) else {
            return true;
        };
        // LLVM takes any other instruction to have one location.
        if instruction.as_call().is_none() && self.location(instruction).is_none() {
            return ink_may_write_anything(instruction) || instruction.is_pad();
        }
        // SAFETY: the function is valid, and has both.
        let Effect { reads, writes } = unsafe { ink_effect_on_call(manager, instruction, call) };
        reads || writes
    }

    /// Whether nothing can write `location` while the function runs.
    pub fn is_constant(&self, location: MemoryLocation<'ir>) -> bool {
        let Some((manager, at)) = self.prepare(location) else { return false };
        // SAFETY: the function is valid, and can use the pointer.
        unsafe { ink_is_constant_memory(manager, self.subject.function, &at) }
    }

    /// Whether any iteration of `within` may write what `location` is in any iteration.
    ///
    /// A loop with more than 500 writes is taken to write all that is not constant.
    pub fn loop_may_write(&self, within: Loop<'_, 'ir>, location: MemoryLocation<'ir>) -> bool {
        self.loop_accesses(within, location, Touch::Write, 1).is_none_or(|found| !found.is_empty())
    }

    /// [`loop_may_write`](Self::loop_may_write), for reads. A loop with more than 500 is taken to read everything.
    pub fn loop_may_read(&self, within: Loop<'_, 'ir>, location: MemoryLocation<'ir>) -> bool {
        self.loop_accesses(within, location, Touch::Read, 1).is_none_or(|found| !found.is_empty())
    }

    /// The instructions of `within` that [may write](Self::loop_may_write) `location`. Where that cannot be told, they
    /// are all that write anything.
    pub fn loop_writers(&self, within: Loop<'_, 'ir>, location: MemoryLocation<'ir>) -> Vec<Instruction<'ir>> {
        let all = || within.instructions().filter(|it| it.may_write_memory()).collect();
        self.loop_accesses(within, location, Touch::Write, usize::MAX).unwrap_or_else(all)
    }

    /// [`loop_writers`](Self::loop_writers), for reads.
    pub fn loop_readers(&self, within: Loop<'_, 'ir>, location: MemoryLocation<'ir>) -> Vec<Instruction<'ir>> {
        let all = || within.instructions().filter(|it| it.may_read_memory()).collect();
        self.loop_accesses(within, location, Touch::Read, usize::MAX).unwrap_or_else(all)
    }

    /// The first `most` instructions that may touch `location` in that way, or `None` if any may.
    fn loop_accesses(
        &self,
        within: Loop<'_, 'ir>,
        location: MemoryLocation<'ir>,
        touch: Touch,
        most: usize,
    ) -> Option<Vec<Instruction<'ir>>> {
        let (varies, writes) = (!within.is_invariant(location.pointer()), touch == Touch::Write);
        let location = if varies { location.widened() } else { location };
        let (manager, at) = self.prepare(location).filter(|_| self.subject.knows(within.header()))?;
        if writes && self.is_constant(location) {
            return Some(Vec::new());
        }
        // A pass can keep a copy of the loops past an edit.
        let is_whole = || within.blocks().iter().all(|&block| self.subject.knows(block));
        let ask = |all: &Option<LoopAccesses<'ir>>| {
            let all = all.as_ref()?;
            let candidates = if writes { &all.writers } else { &all.readers };
            let (first, count) = (candidates.as_ptr(), candidates.len());
            if count > MOST_ACCESSES {
                return None;
            }
            let trust_scopes = at.source.is_none_or(|source| !all.declares_scope_of(source));
            let mut found = candidates[..count.min(most)].to_vec();
            let (function, to, room) = (self.subject.function, found.as_mut_ptr(), found.len());
            // SAFETY: the function is valid, and has not been edited since the candidates were found in it.
            found.truncate(unsafe {
                ink_find_accesses(manager, function, first, count, &at, writes, varies, trust_scopes, to, room)
            });
            Some(found)
        };
        // SAFETY: the function is valid.
        let find = || is_whole().then(|| unsafe { LoopAccesses::of(within) });
        self.loops.with(self.subject.llvm, within.header(), find, ask)
    }
}
