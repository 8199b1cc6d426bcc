//! A copy of LLVM's loop forest. A [`Loop`] lends out its blocks, which must not lie in memory that LLVM can free.

use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::analyses::{Analyses, FunctionAnalysis, sealed};
use super::freshness::Manager;
use crate::changes::Changes;
use crate::ir::{Block, Function};

type Opaque = NonNull<c_void>;

unsafe extern "C" {
    fn ink_loops<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_loop_of(loops: Opaque, block: Block<'_>) -> Option<Opaque>;
    fn ink_loop_parent(inner: Opaque) -> Option<Opaque>;
    fn ink_loop_preheader<'ir>(of: Opaque) -> Option<Block<'ir>>;
    fn ink_loop_blocks<'ir>(of: Opaque, count: &mut usize) -> *const Block<'ir>;
}

/// LLVM's natural loops.
pub struct Loops<'ir> {
    /// In the order that their headers are written.
    all: Vec<Record<'ir>>,
    innermost: FxHashMap<Block<'ir>, usize>,
}

struct Record<'ir> {
    blocks: Vec<Block<'ir>>,
    preheader: Option<Block<'ir>>,
    parent: Option<usize>,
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
        // A `Block` is a transparent pointer, and a loop has at least its header.
        unsafe {
            let forest = ink_loops(manager, function);
            let blocks_of = |of| {
                let mut count = 0;
                std::slice::from_raw_parts(ink_loop_blocks(of, &mut count), count)
            };
            let members: Vec<_> =
                function.blocks().filter_map(|block| Some((block, ink_loop_of(forest, block)?))).collect();
            let loops: Vec<_> =
                members.iter().filter(|&&(block, of)| blocks_of(of)[0] == block).map(|it| it.1).collect();
            let indices: FxHashMap<_, usize> = loops.iter().copied().zip(0..).collect();
            let copy = |&of| Record {
                blocks: blocks_of(of).to_vec(),
                preheader: ink_loop_preheader(of),
                parent: ink_loop_parent(of).and_then(|outer| indices.get(&outer).copied()),
            };
            Loops {
                all: loops.iter().map(copy).collect(),
                innermost: members.iter().filter_map(|(block, of)| Some((*block, *indices.get(of)?))).collect(),
            }
        }
    }

    fn depends_on(_: sealed::Token) -> Changes {
        Changes::CONTROL_FLOW
    }
}

impl<'ir> Loops<'ir> {
    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: Block<'ir>) -> Option<Loop<'_, 'ir>> {
        Some(Loop { forest: self, index: *self.innermost.get(&block)? })
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block<'ir>) -> u32 {
        std::iter::successors(self.innermost(block), |inner| inner.parent()).count() as u32
    }

    /// Every loop, in the order that their headers are written.
    pub fn all(&self) -> Vec<Loop<'_, 'ir>> {
        (0..self.all.len()).map(|index| Loop { forest: self, index }).collect()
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
