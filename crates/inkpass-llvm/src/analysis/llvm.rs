//! Views of the analyses that LLVM caches, shared with LLVM's own passes.
//!
//! No view is `Clone`, so each is reached only through a borrow that ends before the next edit. LLVM's
//! results are invalidated only after an edit, so they outlive every such borrow.

use std::cell::RefCell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::{Analyses, FunctionAnalysis};
use crate::edit::Changes;
use crate::ir::{Block, Brand, Function, Instruction, Value};

type Opaque = NonNull<c_void>;

/// LLVM's function analysis manager.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(crate) struct Manager<'ir>(Opaque, Brand<'ir>);

#[repr(C)]
struct RawBounds(i64, i64, u64, u64);

unsafe extern "C" {
    fn ink_invalidate<'ir>(manager: Manager<'ir>, function: Function<'ir>, control_flow_changed: bool);
    fn ink_forget_function<'ir>(manager: Manager<'ir>, function: Function<'ir>);
    fn ink_dominators<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_block_dominates<'ir>(tree: Opaque, a: Block<'ir>, b: Block<'ir>) -> bool;
    fn ink_value_dominates<'ir>(tree: Opaque, value: Value<'ir>, at: Instruction<'ir>) -> bool;
    fn ink_is_reachable(tree: Opaque, block: Block<'_>) -> bool;
    fn ink_immediate_dominator(tree: Opaque, block: Block<'_>) -> Option<Block<'_>>;
    fn ink_post_dominators<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_post_dominates<'ir>(tree: Opaque, a: Block<'ir>, b: Block<'ir>) -> bool;
    fn ink_immediate_post_dominator(tree: Opaque, block: Block<'_>) -> Option<Block<'_>>;
    fn ink_loops<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_loop_of(loops: Opaque, block: Block<'_>) -> Option<Opaque>;
    fn ink_loop_parent(inner: Opaque) -> Option<Opaque>;
    fn ink_loop_preheader<'ir>(of: Opaque) -> Option<Block<'ir>>;
    fn ink_loop_blocks<'ir>(of: Opaque, count: &mut usize) -> *const Block<'ir>;
    fn ink_integer_bounds<'ir>(manager: Manager<'ir>, value: Value<'ir>, at: Instruction<'ir>) -> RawBounds;
}

/// How many edits a pass has made: of any kind, and to control flow.
type Edits = (u64, u64);

/// Tells LLVM about a pass's edits just before it is asked anything.
pub(super) struct Freshness<'ir> {
    manager: Manager<'ir>,
    only: Option<Function<'ir>>,
    edits: Edits,
    told: RefCell<FxHashMap<Function<'ir>, Edits>>,
}

impl<'ir> Freshness<'ir> {
    pub(super) fn new(manager: Manager<'ir>, only: Option<Function<'ir>>) -> Self {
        Self { manager, only, edits: (0, 0), told: RefCell::default() }
    }

    pub(super) fn note(&mut self, changes: Changes) {
        self.edits = (self.edits.0 + 1, self.edits.1 + u64::from(changes.contains(Changes::CONTROL_FLOW)));
    }

    pub(super) fn forget(&mut self, function: Function<'ir>) {
        // SAFETY: `&mut self` shows that no view is borrowed.
        unsafe { ink_forget_function(self.manager, function) }
    }

    /// The manager, if LLVM can analyse `function`.
    fn manager_for(&self, function: Function<'ir>) -> Option<Manager<'ir>> {
        if function.is_declaration() || function.is_erased() {
            return None;
        }
        // A function pass edits one function, and LLVM's own passes may be holding results for the others.
        if self.edits.0 > 0 && self.only.is_none_or(|only| only == function) {
            let told = self.told.borrow_mut().insert(function, self.edits).unwrap_or_default();
            if told != self.edits {
                // SAFETY: this is the first question about the function since an edit, which ended every borrow.
                unsafe { ink_invalidate(self.manager, function, told.1 != self.edits.1) };
            }
        }
        Some(self.manager)
    }
}

type Getter<'ir> = unsafe extern "C" fn(Manager<'ir>, Function<'ir>) -> Opaque;

/// The way to one of LLVM's results. It is looked up for each question, as LLVM may drop it between passes.
struct View<'ir> {
    manager: Option<Manager<'ir>>,
    function: Function<'ir>,
    get: Getter<'ir>,
}

impl<'ir> View<'ir> {
    fn new(function: Function<'ir>, analyses: &Analyses<'ir>, get: Getter<'ir>) -> Self {
        Self { manager: analyses.llvm.manager_for(function), function, get }
    }

    /// The result, if all `blocks` are in its function. LLVM would look others up by their number.
    fn about(&self, blocks: &[Block<'ir>]) -> Option<Opaque> {
        let manager = self.manager.filter(|_| blocks.iter().all(|block| block.function() == self.function))?;
        // SAFETY: the function has a body, and the manager has been told of every edit to it.
        Some(unsafe { (self.get)(manager, self.function) })
    }
}

macro_rules! llvm_analysis {
    ($(#[$doc:meta])* $name:ident from $getter:ident) => {
        $(#[$doc])*
        pub struct $name<'ir>(View<'ir>);

        impl FunctionAnalysis for $name<'_> {
            type Result<'ir> = $name<'ir>;
            fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> $name<'ir> {
                $name(View::new(function, analyses, $getter))
            }
        }
    };
}

llvm_analysis! {
    /// LLVM's dominator tree.
    Dominators from ink_dominators
}

llvm_analysis! {
    /// LLVM's post-dominator tree.
    PostDominators from ink_post_dominators
}

llvm_analysis! {
    /// LLVM's natural loops.
    Loops from ink_loops
}

impl<'ir> Dominators<'ir> {
    /// Whether every path from the entry to `b` passes through `a`.
    pub fn dominates(&self, a: Block<'ir>, b: Block<'ir>) -> bool {
        // SAFETY: the tree is current, and the blocks are its function's.
        self.0.about(&[a, b]).is_some_and(|tree| unsafe { ink_block_dominates(tree, a, b) })
    }

    /// Whether `value` is defined on every path to `at`, so that `at` may use it.
    pub fn is_available(&self, value: Value<'ir>, at: Instruction<'ir>) -> bool {
        let is_here = value.owner().is_none_or(|owner| owner == self.0.function);
        // SAFETY: the tree is current, and both values are its function's or constants.
        is_here && self.0.about(&[at.block()]).is_some_and(|tree| unsafe { ink_value_dominates(tree, value, at) })
    }

    /// Whether any path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block<'ir>) -> bool {
        // SAFETY: the tree is current, and the block is its function's.
        self.0.about(&[block]).is_some_and(|tree| unsafe { ink_is_reachable(tree, block) })
    }

    /// The immediate dominator of `block`.
    pub fn parent(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        // SAFETY: the tree is current, and the block is its function's.
        unsafe { ink_immediate_dominator(self.0.about(&[block])?, block) }
    }
}

impl<'ir> PostDominators<'ir> {
    /// Whether every path from `b` to an exit passes through `a`.
    pub fn post_dominates(&self, a: Block<'ir>, b: Block<'ir>) -> bool {
        // SAFETY: the tree is current, and the blocks are its function's.
        self.0.about(&[a, b]).is_some_and(|tree| unsafe { ink_post_dominates(tree, a, b) })
    }

    /// The immediate post-dominator of `block`.
    pub fn parent(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        // SAFETY: the tree is current, and the block is its function's.
        unsafe { ink_immediate_post_dominator(self.0.about(&[block])?, block) }
    }
}

/// One loop of [`Loops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop<'a, 'ir>(Opaque, PhantomData<&'a Loops<'ir>>);

impl<'ir> Loops<'ir> {
    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: Block<'ir>) -> Option<Loop<'_, 'ir>> {
        // SAFETY: the loops are current, and the block is their function's.
        unsafe { ink_loop_of(self.0.about(&[block])?, block) }.map(|found| Loop(found, PhantomData))
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block<'ir>) -> u32 {
        std::iter::successors(self.innermost(block), |inner| inner.parent()).count() as u32
    }

    /// Every loop, in the order that their headers are written.
    pub fn all(&self) -> Vec<Loop<'_, 'ir>> {
        self.0.function.blocks().filter_map(|block| self.innermost(block).filter(|it| it.header() == block)).collect()
    }
}

impl<'a, 'ir> Loop<'a, 'ir> {
    /// The loop's blocks, those of inner loops included. The header comes first.
    pub fn blocks(self) -> &'a [Block<'ir>] {
        let mut count = 0;
        // SAFETY: the loop is current for `'a`, and a `Block` is a transparent pointer.
        unsafe { std::slice::from_raw_parts(ink_loop_blocks(self.0, &mut count), count) }
    }

    /// The block that every entry into the loop goes to.
    pub fn header(self) -> Block<'ir> {
        self.blocks()[0]
    }

    /// The only block outside the loop that jumps to the header, if it jumps nowhere else.
    pub fn preheader(self) -> Option<Block<'ir>> {
        // SAFETY: the loop is current.
        unsafe { ink_loop_preheader(self.0) }
    }

    /// The loop that this one is directly inside.
    pub fn parent(self) -> Option<Self> {
        // SAFETY: the loop is current.
        unsafe { ink_loop_parent(self.0) }.map(|outer| Self(outer, PhantomData))
    }
}

/// What LLVM can prove about integers, from lazy value information, scalar evolution and known bits.
pub struct Ranges<'ir> {
    manager: Option<Manager<'ir>>,
    function: Function<'ir>,
}

/// The values that an integer may have, unless it is poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Read as signed.
    pub signed: RangeInclusive<i64>,
    /// Read as unsigned.
    pub unsigned: RangeInclusive<u64>,
}

impl FunctionAnalysis for Ranges<'_> {
    type Result<'ir> = Ranges<'ir>;
    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Ranges<'ir> {
        Ranges { manager: analyses.llvm.manager_for(function), function }
    }
}

impl<'ir> Ranges<'ir> {
    /// The bounds of `value` when `at` runs, using the branches and `llvm.assume`s that lead there.
    ///
    /// None unless `value` is an integer of at most 64 bits, and both are in this function.
    pub fn at(&self, value: Value<'ir>, at: Instruction<'ir>) -> Option<Bounds> {
        value.ty().int_bits().filter(|&bits| bits <= 64)?;
        let is_here = at.function() == self.function && value.owner().is_none_or(|owner| owner == self.function);
        let manager = self.manager.filter(|_| is_here)?;
        // SAFETY: the manager is current, and the value and the place were checked above.
        let RawBounds(low, high, unsigned_low, unsigned_high) = unsafe { ink_integer_bounds(manager, value, at) };
        Some(Bounds { signed: low..=high, unsigned: unsigned_low..=unsigned_high })
    }
}
