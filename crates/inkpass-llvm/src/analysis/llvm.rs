//! Views of the analyses that LLVM caches, shared with LLVM's own passes.
//!
//! An analysis of a user's can compute a view for itself and keep it past an edit. So no view holds a pointer into
//! LLVM's result: it is looked up for each question.

use std::ffi::c_void;
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use super::analyses::{Analyses, FunctionAnalysis};
use super::freshness::{Freshness, Manager};
use crate::ir::{Block, Function, Instruction, Value};

type Opaque = NonNull<c_void>;

#[repr(C)]
struct RawBounds(i64, i64, u64, u64);

unsafe extern "C" {
    fn ink_dominators<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_block_dominates<'ir>(tree: Opaque, a: Block<'ir>, b: Block<'ir>) -> bool;
    fn ink_value_dominates<'ir>(tree: Opaque, value: Value<'ir>, at: Instruction<'ir>) -> bool;
    fn ink_is_reachable(tree: Opaque, block: Block<'_>) -> bool;
    fn ink_immediate_dominator(tree: Opaque, block: Block<'_>) -> Option<Block<'_>>;
    fn ink_post_dominators<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_post_dominates<'ir>(tree: Opaque, a: Block<'ir>, b: Block<'ir>) -> bool;
    fn ink_immediate_post_dominator(tree: Opaque, block: Block<'_>) -> Option<Block<'_>>;
    fn ink_integer_bounds<'ir>(manager: Manager<'ir>, value: Value<'ir>, at: Instruction<'ir>) -> RawBounds;
}

type Getter<'ir> = unsafe extern "C" fn(Manager<'ir>, Function<'ir>) -> Opaque;

/// The way to one of LLVM's results.
struct View<'ir> {
    llvm: &'ir Freshness,
    function: Function<'ir>,
    get: Getter<'ir>,
}

impl<'ir> View<'ir> {
    fn new(function: Function<'ir>, analyses: &Analyses<'ir>, get: Getter<'ir>) -> Self {
        Self { llvm: analyses.llvm, function, get }
    }

    /// The result, if all `blocks` are in its function. LLVM would look others up by their number.
    fn about(&self, blocks: &[Block<'ir>]) -> Option<Opaque> {
        if blocks.iter().any(|block| block.function() != self.function) {
            return None;
        }
        let manager = self.llvm.manager_for(self.function)?;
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

impl<'ir> Dominators<'ir> {
    pub(super) fn of(function: Function<'ir>, llvm: &'ir Freshness) -> Self {
        Self(View { llvm, function, get: ink_dominators })
    }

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

/// What LLVM can prove about integers, from lazy value information, scalar evolution and known bits.
pub struct Ranges<'ir> {
    llvm: &'ir Freshness,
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
        // Told now, LLVM drops its old ranges, which it would otherwise search at each further edit.
        analyses.llvm.manager_for(function);
        Ranges { llvm: analyses.llvm, function }
    }
}

impl<'ir> Ranges<'ir> {
    /// The bounds of `value` when `at` runs, using the branches and `llvm.assume`s that lead there.
    ///
    /// None unless `value` is an integer of at most 64 bits, both are in this function, and every path to the block
    /// of `at` passes through that of `value`. None too while edits have left the function invalid.
    pub fn at(&self, value: Value<'ir>, at: Instruction<'ir>) -> Option<Bounds> {
        value.ty().int_bits().filter(|&bits| bits <= 64)?;
        let is_here = at.function() == self.function && value.owner().is_none_or(|owner| owner == self.function);
        if !is_here || value.is_erased() || value.holds_erased() {
            return None;
        }
        let manager = self.llvm.manager_for_valid(self.function)?;
        // LLVM would search back from `at`, and take what it has not met by the entry for a parameter.
        if let Some(definition) = value.as_instruction()
            // SAFETY: the manager is current, and both blocks are its function's.
            && !unsafe { ink_block_dominates(ink_dominators(manager, self.function), definition.block(), at.block()) }
        {
            return None;
        }
        // SAFETY: the manager is current, the function valid, and the value and the place were checked above.
        let RawBounds(low, high, unsigned_low, unsigned_high) = unsafe { ink_integer_bounds(manager, value, at) };
        Some(Bounds { signed: low..=high, unsigned: unsigned_low..=unsigned_high })
    }
}
