//! One question to LLVM's scalar evolution: the way from a [`Scev`] to LLVM's expression, and back.

use std::cell::Cell;

use super::scev::{NoWrap, Recurrence, Scev, ScevKind};
use crate::analysis::freshness::Manager;
use crate::analysis::subject::{Opaque, Subject};
use crate::enums::ScevClass;
use crate::ir::{Block, Function, Type, TypeKind, Value};

/// One of LLVM's expressions. It lasts until the next edit.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(super) struct Raw(Opaque);

/// One of LLVM's loops. It lasts until the next edit.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(super) struct RawLoop(Opaque);

#[repr(C)]
struct RawNode<'ir> {
    class: ScevClass,
    no_wrap: u32,
    size: usize,
    ty: Type<'ir>,
    named: Option<Value<'ir>>,
    operands: *const Raw,
    count: usize,
}

unsafe extern "C" {
    fn ink_evolution<'ir>(manager: Manager<'ir>, function: Function<'ir>) -> Opaque;
    fn ink_scev_integer_type(evolution: Opaque, ty: Type<'_>) -> Type<'_>;
    fn ink_scev_of(evolution: Opaque, value: Value<'_>) -> Raw;
    fn ink_scev_unknown(evolution: Opaque, value: Value<'_>) -> Raw;
    fn ink_scev_loop<'ir>(manager: Manager<'ir>, header: Block<'ir>) -> Option<RawLoop>;
    fn ink_scev_enclosing_header<'ir>(manager: Manager<'ir>, block: Block<'ir>) -> Option<Block<'ir>>;
    fn ink_scev_read<'ir>(raw: Raw) -> RawNode<'ir>;
    fn ink_scev_is_available_at_entry(evolution: Opaque, raw: Raw, of: RawLoop) -> bool;
    fn ink_scev_make(
        evolution: Opaque,
        class: ScevClass,
        operands: *const Raw,
        count: usize,
        ty: Type<'_>,
        of: Option<RawLoop>,
    ) -> Option<Raw>;
}

/// The function is valid and the analysis current. No session, and nothing that it gave, is kept over an edit.
pub(super) struct Session<'ir> {
    subject: Subject<'ir>,
    manager: Manager<'ir>,
    pub(super) evolution: Opaque,
    /// Of the blocks that define the parts of this question's expressions, the one that the others dominate. LLVM
    /// takes for granted that there is one.
    deepest: Cell<Option<Block<'ir>>>,
}

impl<'ir> Session<'ir> {
    pub(super) fn open(subject: Subject<'ir>) -> Option<Self> {
        let manager = subject.manager()?;
        // SAFETY: the manager is current, and the function valid.
        let evolution = unsafe { ink_evolution(manager, subject.function) };
        Some(Self { subject, manager, evolution, deepest: Cell::new(None) })
    }

    /// An integer type itself, and for a pointer type that of its offsets.
    pub(super) fn integer_type(&self, ty: Type<'ir>) -> Option<Type<'ir>> {
        let is_known = matches!(ty.kind(), TypeKind::Integer | TypeKind::Pointer);
        // SAFETY: the type is one that scalar evolution handles.
        is_known.then(|| unsafe { ink_scev_integer_type(self.evolution, ty) })
    }

    /// The loop that `header` is the header of.
    pub(super) fn loop_at(&self, header: Block<'ir>) -> Option<RawLoop> {
        // SAFETY: the manager is current, and the block is its function's.
        self.subject.holds(*header).then(|| unsafe { ink_scev_loop(self.manager, header) })?
    }

    /// The header of the innermost loop that holds `block`, and does not begin with it.
    pub(super) fn outer_header(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        // SAFETY: as in `loop_at`.
        self.subject.holds(*block).then(|| unsafe { ink_scev_enclosing_header(self.manager, block) })?
    }

    /// Adds `block` to those that must dominate one another.
    pub(super) fn meet(&self, block: Block<'ir>) -> Option<()> {
        let dominators = self.subject.dominators();
        match self.deepest.get() {
            _ if !dominators.is_reachable(block) => return None,
            Some(deepest) if dominators.dominates(block, deepest) => {}
            Some(deepest) if !dominators.dominates(deepest, block) => return None,
            _ => self.deepest.set(Some(block)),
        }
        Some(())
    }

    /// Whether `block` can run, and only after the blocks that define the expressions so far.
    pub(super) fn is_defined_in(&self, block: Block<'ir>) -> bool {
        self.meet(block).is_some() && self.deepest.get() == Some(block)
    }

    /// The expression of `value`, or the value as an unknown if that is too large.
    pub(super) fn of(&self, value: Value<'ir>) -> Option<Scev<'ir>> {
        self.integer_type(value.ty()).filter(|_| self.subject.holds(value))?;
        // It has a pointer's type, but no address.
        if value.as_function().is_some_and(Function::is_intrinsic) {
            return None;
        }
        // SAFETY: the value is an integer or pointer of this function.
        let whole = self.export(unsafe { ink_scev_of(self.evolution, value) });
        Some(whole.unwrap_or_else(|| Scev::new(ScevKind::Unknown(value), value.ty(), NoWrap::empty())))
    }

    /// A copy of `raw`, unless it is too large.
    pub(super) fn export(&self, raw: Raw) -> Option<Scev<'ir>> {
        // SAFETY: the expression and its operands are live.
        let (node, operands) = unsafe {
            let node = ink_scev_read(raw);
            let operands = if node.count == 0 { &[] } else { std::slice::from_raw_parts(node.operands, node.count) };
            (node, operands)
        };
        if node.size > Scev::MAX_NODES {
            return None;
        }
        let mut all = Vec::with_capacity(operands.len());
        for &operand in operands {
            all.push(self.export(operand)?);
        }
        let kind = match node.class {
            ScevClass::Constant => ScevKind::Constant(node.named?),
            ScevClass::Unknown => ScevKind::Unknown(node.named?),
            ScevClass::VScale => ScevKind::VScale,
            ScevClass::Truncate => ScevKind::Truncate(all.pop()?),
            ScevClass::ZeroExtend => ScevKind::ZeroExtend(all.pop()?),
            ScevClass::SignExtend => ScevKind::SignExtend(all.pop()?),
            ScevClass::PtrToInt => ScevKind::PtrToInt(all.pop()?),
            ScevClass::Add => ScevKind::Add(all),
            ScevClass::Mul => ScevKind::Mul(all),
            ScevClass::UDiv => ScevKind::UDiv(all.first()?.clone(), all.pop()?),
            ScevClass::SMax => ScevKind::SMax(all),
            ScevClass::UMax => ScevKind::UMax(all),
            ScevClass::SMin => ScevKind::SMin(all),
            ScevClass::UMin => ScevKind::UMin(all),
            ScevClass::SequentialUMin => ScevKind::SequentialUMin(all),
            ScevClass::Recurrence => ScevKind::Recurrence(nested(all, node.named?.as_block()?)?),
            ScevClass::Sub | ScevClass::URem => return None,
        };
        let scev = Scev::new(kind, node.ty, NoWrap::from_bits_truncate(node.no_wrap));
        // Nesting a recurrence at most doubles its nodes.
        (2 * node.size <= Scev::MAX_NODES || scev.nodes().count() <= Scev::MAX_NODES).then_some(scev)
    }

    /// LLVM's form of `scev`, if that still makes sense in this function, together with the expressions so far.
    ///
    /// Its flags are left behind, as an edit may have made them false. LLVM finds again those that it knows.
    pub(super) fn import(&self, scev: &Scev<'ir>) -> Option<Raw> {
        match scev.kind() {
            // SAFETY: the value is an integer constant.
            ScevKind::Constant(value) => Some(unsafe { ink_scev_of(self.evolution, *value) }),
            ScevKind::Unknown(value) if self.subject.holds(*value) => {
                if let Some(instruction) = value.as_instruction() {
                    self.meet(instruction.block())?;
                }
                // SAFETY: the value is an integer or pointer of this function.
                Some(unsafe { ink_scev_unknown(self.evolution, *value) })
            }
            ScevKind::Unknown(_) => None,
            ScevKind::Recurrence(Recurrence { start, step, header }) => self.recurrence(start, step, *header),
            // SAFETY: LLVM itself has made such a node of operands of these types.
            _ => unsafe { self.make(scev.class(), &scev.operands(), scev.ty()) },
        }
    }

    /// # Safety
    /// `class` is no leaf or recurrence, and takes this many operands, of these types. A cast makes a `ty`.
    pub(super) unsafe fn make(&self, class: ScevClass, operands: &[&Scev<'ir>], ty: Type<'ir>) -> Option<Raw> {
        let mut raws = Vec::with_capacity(operands.len());
        for operand in operands {
            raws.push(self.import(operand)?);
        }
        // SAFETY: the caller's promise.
        unsafe { ink_scev_make(self.evolution, class, raws.as_ptr(), raws.len(), ty, None) }
    }

    pub(super) fn recurrence(&self, start: &Scev<'ir>, step: &Scev<'ir>, header: Block<'ir>) -> Option<Raw> {
        let of = self.loop_at(header).filter(|_| self.integer_type(start.ty()) == Some(step.ty()))?;
        self.meet(header)?;
        let raws = [self.import(start)?, self.import(step)?];
        // SAFETY: the loop and both expressions are current; they are checked for what a recurrence needs.
        unsafe {
            let is_known = |raw| ink_scev_is_available_at_entry(self.evolution, raw, of);
            let RawNode { class, named, .. } = ink_scev_read(raws[1]);
            let is_nested = class == ScevClass::Recurrence && named == Some(*header);
            if !is_known(raws[0]) || !(is_nested || is_known(raws[1])) {
                return None;
            }
            ink_scev_make(self.evolution, ScevClass::Recurrence, raws.as_ptr(), 2, start.ty(), Some(of))
        }
    }
}

/// LLVM's `{a,+,b,+,c}` as `{a,+,{b,+,c}}`.
fn nested<'ir>(mut operands: Vec<Scev<'ir>>, header: Block<'ir>) -> Option<Recurrence<'ir>> {
    let step = operands.pop()?;
    let mut recurrence = Recurrence { start: operands.pop()?, step, header };
    while let Some(start) = operands.pop() {
        let ty = recurrence.start.ty();
        recurrence =
            Recurrence { start, step: Scev::new(ScevKind::Recurrence(recurrence), ty, NoWrap::empty()), header };
    }
    Some(recurrence)
}
