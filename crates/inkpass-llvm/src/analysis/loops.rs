//! A copy of LLVM's loop forest. A [`Loop`] lends out its blocks, which must not lie in memory that LLVM can free.

use std::any::TypeId;
use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analyses::{Analyses, FunctionAnalysis, sealed};
use super::freshness::Manager;
use crate::changes::Changes;
use crate::ir::{Block, Function, Instruction, Snapshot, Value};

type Opaque = NonNull<c_void>;

unsafe extern "C" {
    fn ink_loops<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_loop_of(loops: Opaque, block: Block<'_>) -> Option<Opaque>;
    fn ink_loop_parent(inner: Opaque) -> Option<Opaque>;
    fn ink_loop_children(of: Opaque, count: &mut usize) -> *const Opaque;
    fn ink_loop_depth(of: Opaque) -> u32;
    fn ink_loop_preheader<'ir>(of: Opaque) -> Option<Block<'ir>>;
    fn ink_loop_blocks<'ir>(of: Opaque, count: &mut usize) -> *const Block<'ir>;
}

/// # Safety
/// `of` is a loop that lasts for `'a`.
unsafe fn blocks_of<'a, 'ir>(of: Opaque) -> &'a [Block<'ir>] {
    let mut count = 0;
    // SAFETY: a `Block` is a transparent pointer, and a loop has at least its header.
    unsafe { std::slice::from_raw_parts(ink_loop_blocks(of, &mut count), count) }
}

/// LLVM's natural loops.
pub struct Loops<'ir> {
    all: Vec<Record<'ir>>,
    innermost: FxHashMap<Block<'ir>, usize>,
}

struct Record<'ir> {
    blocks: Vec<Block<'ir>>,
    preheader: Option<Block<'ir>>,
    parent: Option<usize>,
    children: Vec<usize>,
    depth: u32,
}

/// One loop of [`Loops`].
#[derive(Clone, Copy)]
pub struct Loop<'a, 'ir> {
    forest: &'a Loops<'ir>,
    index: usize,
}

impl FunctionAnalysis for Loops<'_> {
    type Result<'ir> = Loops<'ir>;

    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Loops<'ir> {
        let Some(manager) = analyses.llvm.manager_for(function) else {
            return Loops { all: Vec::new(), innermost: FxHashMap::default() };
        };
        // SAFETY: the function has a body and the manager is current, so the loops last until the next edit.
        unsafe {
            let forest = ink_loops(manager, function);
            let headed_by = |block| ink_loop_of(forest, block).filter(|&of| blocks_of(of)[0] == block);
            Loops::copy(forest, &Vec::from_iter(function.blocks().filter_map(headed_by)))
        }
    }

    fn depends_on(_: sealed::Token) -> Changes {
        Changes::CONTROL_FLOW
    }
}

impl<'ir> Analyses<'ir> {
    /// [`Loops::with_header`], at a cost that grows with the loop's nest and not with its function.
    pub fn loop_with_header(&self, header: Block<'ir>) -> Option<Loop<'_, 'ir>> {
        let function = header.function();
        let manager = self.llvm.manager_for(function)?;
        // SAFETY: the function has a body and the manager is current, so the loops last until the next edit. No other
        // key has a block's address, and the cache is emptied only through `&mut self` or between passes.
        let nest = unsafe {
            let forest = ink_loops(manager, function);
            let outermost = std::iter::successors(ink_loop_of(forest, header), |&of| ink_loop_parent(of)).last()?;
            let key = (TypeId::of::<Loops<'static>>(), blocks_of(outermost)[0].raw() as usize);
            self.cache.get_or_compute(key, "Loops", Changes::CONTROL_FLOW, || Loops::copy_nest(forest, outermost))
        };
        nest.with_header(header)
    }
}

impl<'ir> Loops<'ir> {
    /// # Safety
    /// `forest` is current, and `loops` are whole nests of it.
    unsafe fn copy(forest: Opaque, loops: &[Opaque]) -> Self {
        let indices: FxHashMap<_, usize> = loops.iter().copied().zip(0..).collect();
        let (mut all, mut innermost) = (Vec::new(), FxHashMap::default());
        for &of in loops {
            // SAFETY: the caller's promise.
            unsafe {
                let own = blocks_of(of).iter().filter(|&&block| ink_loop_of(forest, block) == Some(of));
                innermost.extend(own.map(|&block| (block, all.len())));
                all.push(Record {
                    blocks: blocks_of(of).to_vec(),
                    preheader: ink_loop_preheader(of),
                    parent: ink_loop_parent(of).and_then(|outer| indices.get(&outer).copied()),
                    children: Vec::new(),
                    depth: ink_loop_depth(of),
                });
            }
        }
        for index in 0..all.len() {
            if let Some(parent) = all[index].parent {
                all[parent].children.push(index);
            }
        }
        Self { all, innermost }
    }

    /// # Safety
    /// `forest` is current, and `outermost` is one of its outermost loops.
    unsafe fn copy_nest(forest: Opaque, outermost: Opaque) -> Self {
        let (mut loops, mut next) = (vec![outermost], 0);
        // SAFETY: the caller's promise, and each child is within the count.
        unsafe {
            while let Some(&of) = loops.get(next) {
                let mut count = 0;
                let children = ink_loop_children(of, &mut count);
                loops.extend((0..count).map(|index| *children.add(index)));
                next += 1;
            }
            Self::copy(forest, &loops)
        }
    }

    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: Block<'ir>) -> Option<Loop<'_, 'ir>> {
        Some(Loop { forest: self, index: *self.innermost.get(&block)? })
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block<'ir>) -> u32 {
        self.innermost(block).map_or(0, Loop::depth)
    }

    /// Every loop, in the order that their headers are written.
    pub fn all(&self) -> Vec<Loop<'_, 'ir>> {
        (0..self.all.len()).map(|index| Loop { forest: self, index }).collect()
    }

    /// The loops that are inside no other, in the order that their headers are written.
    pub fn outermost(&self) -> Vec<Loop<'_, 'ir>> {
        self.all().into_iter().filter(|each| each.parent().is_none()).collect()
    }

    /// The loop whose header is `block`. A header names its loop across edits.
    pub fn with_header(&self, block: Block<'ir>) -> Option<Loop<'_, 'ir>> {
        self.innermost(block).filter(|inner| inner.header() == block)
    }
}

impl<'a, 'ir> Loop<'a, 'ir> {
    fn record(self) -> &'a Record<'ir> {
        &self.forest.all[self.index]
    }

    /// The loop's blocks, those of inner loops included. The header comes first.
    pub fn blocks(self) -> &'a [Block<'ir>] {
        &self.record().blocks
    }

    /// The loop's blocks, each after all that dominate it. So a value comes before its uses, but for those in phis.
    pub fn reverse_post_order(self) -> Vec<Block<'ir>> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([self.header()]));
        let mut path = vec![(self.header(), self.header().successors())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&next| self.contains(next) && seen.insert(next)) {
                Some(next) => path.push((next, next.successors())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The instructions of the loop and of those inside it, in [`reverse_post_order`](Self::reverse_post_order).
    pub fn instructions(self) -> Snapshot<Instruction<'ir>> {
        Vec::from_iter(self.reverse_post_order().into_iter().flat_map(|block| block.instructions())).into_iter()
    }

    /// The block that every entry into the loop goes to.
    pub fn header(self) -> Block<'ir> {
        self.blocks()[0]
    }

    /// The only block outside the loop that jumps to the header, if it jumps nowhere else.
    pub fn preheader(self) -> Option<Block<'ir>> {
        self.record().preheader
    }

    /// The loop that this one is directly inside.
    pub fn parent(self) -> Option<Self> {
        Some(Self { index: self.record().parent?, ..self })
    }

    /// The loops that are directly inside this one.
    pub fn children(self) -> Vec<Self> {
        self.record().children.iter().map(|&index| Self { index, ..self }).collect()
    }

    /// Whether no loop is inside this one.
    pub fn is_innermost(self) -> bool {
        self.record().children.is_empty()
    }

    /// One for an outermost loop, and one more for each loop round it.
    pub fn depth(self) -> u32 {
        self.record().depth
    }

    /// Whether `block` is in this loop, or in one inside it.
    pub fn contains(self, block: Block<'ir>) -> bool {
        let mut holders = std::iter::successors(self.forest.innermost(block), |inner| inner.parent());
        holders.find(|holder| holder.depth() <= self.depth()) == Some(self)
    }

    /// Whether `value` is defined outside the loop, and so is the same in every iteration.
    pub fn is_invariant(self, value: impl Into<Value<'ir>>) -> bool {
        value.into().as_instruction().is_none_or(|definition| !self.contains(definition.block()))
    }

    /// The loop's blocks that jump back to the header.
    pub fn latches(self) -> Vec<Block<'ir>> {
        let header = self.header();
        self.blocks().iter().copied().filter(|block| block.successors().any(|next| next == header)).collect()
    }

    /// The only one of the [`latches`](Self::latches).
    pub fn latch(self) -> Option<Block<'ir>> {
        match self.latches()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The loop's blocks that can jump out of it.
    pub fn exiting_blocks(self) -> Vec<Block<'ir>> {
        self.blocks().iter().copied().filter(|block| block.successors().any(|next| !self.contains(next))).collect()
    }

    /// The blocks outside the loop that it can jump to, each once.
    pub fn exit_blocks(self) -> Vec<Block<'ir>> {
        let mut seen = FxHashSet::default();
        let targets = self.blocks().iter().flat_map(|block| block.successors());
        targets.filter(|&next| !self.contains(next) && seen.insert(next)).collect()
    }
}

impl PartialEq for Loop<'_, '_> {
    fn eq(&self, other: &Self) -> bool {
        self.header() == other.header()
    }
}

impl Eq for Loop<'_, '_> {}

impl fmt::Debug for Loop<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loop").field(&self.header()).finish()
    }
}
