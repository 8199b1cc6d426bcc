//! The analysis, and what it tells about an expression.

use std::ops::RangeInclusive;

use inkwell::llvm_sys::LLVMIntPredicate;

use super::scev::Scev;
use super::session::{Raw, RawLoop, Session};
use crate::analysis::subject::{Opaque, subject_analysis, with_pair};
use crate::ffi::Sink;
use crate::ir::{BigInt, BigUint, Block, Instruction, IntPredicate, Value};

unsafe extern "C" {
    fn ink_scev_pointer_base(evolution: Opaque, raw: Raw) -> Raw;
    fn ink_scev_pointer_offset(evolution: Opaque, raw: Raw) -> Raw;
    fn ink_scev_is_invariant(evolution: Opaque, raw: Raw, of: RawLoop) -> bool;
    fn ink_scev_at_scope(evolution: Opaque, raw: Raw, scope: Option<RawLoop>) -> Option<Raw>;
    fn ink_scev_with_guards(evolution: Opaque, raw: Raw, of: RawLoop) -> Option<Raw>;
    fn ink_scev_at_iteration(evolution: Opaque, raw: Raw, iteration: Raw) -> Option<Raw>;
    fn ink_scev_range(evolution: Opaque, raw: Raw, signed: bool, to: Sink<'_>);
    fn ink_scev_proves(
        evolution: Opaque,
        predicate: LLVMIntPredicate,
        left: Raw,
        right: Raw,
        at: Option<Instruction<'_>>,
    ) -> bool;
}

subject_analysis! {
    /// LLVM's scalar evolution: integers and pointers as formulas over the iterations of loops.
    ///
    /// A loop is named by its header. Any answer is None or false
    ///
    /// - while edits have left the function invalid;
    /// - about an expression whose values or loops are gone, or are another function's;
    /// - about expressions that no one place could compute together, or whose types do not fit;
    /// - where it would have more than [`Scev::MAX_NODES`] nodes.
    ScalarEvolution
}

impl<'ir> ScalarEvolution<'ir> {
    pub(super) fn session(&self) -> Option<Session<'ir>> {
        Session::open(self.0)
    }

    /// The expression of an integer or pointer. If that is too large, it is the value as an unknown.
    pub fn of(&self, value: impl Into<Value<'ir>>) -> Option<Scev<'ir>> {
        self.session()?.of(value.into())
    }

    /// A pointer as a base, and an offset from that in bytes.
    pub fn base_and_offset(&self, pointer: &Scev<'ir>) -> Option<(Scev<'ir>, Scev<'ir>)> {
        pointer.ty().address_space()?;
        let session = self.session()?;
        let raw = session.import(pointer)?;
        // SAFETY: the expression is current, and a pointer.
        let (base, offset) =
            unsafe { (ink_scev_pointer_base(session.evolution, raw), ink_scev_pointer_offset(session.evolution, raw)) };
        Some((session.export(base)?, session.export(offset)?))
    }

    /// Whether `scev` is the same in every iteration of the loop.
    pub fn is_invariant(&self, scev: &Scev<'ir>, header: Block<'ir>) -> bool {
        let Some(session) = self.session() else { return false };
        let (Some(raw), Some(of)) = (session.import(scev), session.loop_at(header)) else { return false };
        // SAFETY: the expression and the loop are current.
        unsafe { ink_scev_is_invariant(session.evolution, raw, of) }
    }

    /// `scev` as seen from the loop of `header`, or from outside all loops: what other loops compute is replaced by its
    /// last value, where LLVM can tell that.
    pub fn at_scope(&self, scev: &Scev<'ir>, header: Option<Block<'ir>>) -> Option<Scev<'ir>> {
        let session = self.session()?;
        let scope = match header {
            Some(header) => Some(session.loop_at(header)?),
            None => None,
        };
        // SAFETY: the expression and the loop are current.
        session.export(unsafe { ink_scev_at_scope(session.evolution, session.import(scev)?, scope) }?)
    }

    /// The value of `scev` in the last iteration of the loop, in terms that do not depend on that loop.
    pub fn at_exit(&self, scev: &Scev<'ir>, header: Block<'ir>) -> Option<Scev<'ir>> {
        let outer = self.session()?.outer_header(header);
        self.at_scope(scev, outer).filter(|last| self.is_invariant(last, header))
    }

    /// The value of a recurrence in this iteration of its loop, counted from 0.
    pub fn at_iteration(&self, recurrence: &Scev<'ir>, iteration: &Scev<'ir>) -> Option<Scev<'ir>> {
        iteration.ty().int_bits()?;
        let session = self.session()?;
        let (recurrence, iteration) = (session.import(recurrence)?, session.import(iteration)?);
        // SAFETY: both expressions are current, and LLVM resizes the integer.
        session.export(unsafe { ink_scev_at_iteration(session.evolution, recurrence, iteration) }?)
    }

    /// `scev`, narrowed by the branches that lead into the loop. The result equals it only inside the loop.
    pub fn with_guards(&self, scev: &Scev<'ir>, header: Block<'ir>) -> Option<Scev<'ir>> {
        let session = self.session()?;
        let (raw, of) = (session.import(scev)?, session.loop_at(header)?);
        session.meet(header)?;
        // SAFETY: the expression and the loop are current, and can meet.
        session.export(unsafe { ink_scev_with_guards(session.evolution, raw, of) }?)
    }

    /// The width, and the bits of the least and the greatest value.
    fn range(&self, scev: &Scev<'ir>, signed: bool) -> Option<(u32, BigUint, BigUint)> {
        let session = self.session()?;
        let raw = session.import(scev)?;
        // SAFETY: the expression is current.
        let ((), low, high) = with_pair(|to| unsafe { ink_scev_range(session.evolution, raw, signed, to) });
        Some((session.integer_type(scev.ty())?.int_bits()?, low, high))
    }

    /// The values that `scev` may have, read as unsigned.
    pub fn unsigned_range(&self, scev: &Scev<'ir>) -> Option<RangeInclusive<BigUint>> {
        self.range(scev, false).map(|(_, low, high)| low..=high)
    }

    /// The values that `scev` may have, read as signed.
    pub fn signed_range(&self, scev: &Scev<'ir>) -> Option<RangeInclusive<BigInt>> {
        let (width, low, high) = self.range(scev, true)?;
        let signed = |bits: BigUint| {
            let wrap = BigInt::from(bits.bit(u64::from(width) - 1)) << width;
            BigInt::from(bits) - wrap
        };
        Some(signed(low)..=signed(high))
    }

    fn prove(&self, predicate: IntPredicate, sides: [&Scev<'ir>; 2], at: Option<Instruction<'ir>>) -> bool {
        let Some(session) = self.session().filter(|_| sides[0].ty() == sides[1].ty()) else { return false };
        let [Some(left), Some(right)] = sides.map(|side| session.import(side)) else { return false };
        at.is_none_or(|at| session.is_defined_in(at.block()))
            // SAFETY: the expressions are current, of one type, and defined at the place.
            && unsafe { ink_scev_proves(session.evolution, predicate.into(), left, right, at) }
    }

    /// Whether the comparison holds wherever both sides are defined. False if LLVM cannot tell.
    pub fn proves(&self, predicate: IntPredicate, left: &Scev<'ir>, right: &Scev<'ir>) -> bool {
        self.prove(predicate, [left, right], None)
    }

    /// [`proves`](Self::proves), for when `at` runs: the branches and `llvm.assume`s that lead to its block count too.
    pub fn proves_at(
        &self,
        predicate: IntPredicate,
        left: &Scev<'ir>,
        right: &Scev<'ir>,
        at: impl Into<Instruction<'ir>>,
    ) -> bool {
        self.prove(predicate, [left, right], Some(at.into()))
    }
}
