//! LLVM's expander, and what it takes for granted.

use std::ffi::c_void;

use super::questions::ScalarEvolution;
use super::scev::{Recurrence, Scev, ScevKind};
use super::session::{Raw, RawLoop, Session};
use crate::analysis::subject::Opaque;
use crate::ir::{Block, Instruction, Opcode, Value};
use crate::versions::EXPANDS_DIVISION_BY_ZERO;

unsafe extern "C" {
    fn ink_scev_has_preheader(of: RawLoop) -> bool;
    fn ink_scev_expand<'ir>(
        evolution: Opaque,
        expressions: *const Raw,
        places: *const Instruction<'ir>,
        values: *mut Value<'ir>,
        count: usize,
        ahead_of_records: bool,
        state: *mut c_void,
        note: unsafe extern "C" fn(*mut c_void, Instruction<'ir>),
    );
}

/// Expressions of one function that have been found fit to expand, each at its place.
#[derive(Default)]
pub(crate) struct Expansion<'ir> {
    evolution: Option<Opaque>,
    expressions: Vec<Raw>,
    places: Vec<Instruction<'ir>>,
}

/// Whether the expander can add a counter to the loop of `recurrence`.
fn check_loop<'ir>(recurrence: &Recurrence<'ir>, session: &Session<'ir>) -> Result<(), &'static str> {
    let ends: Vec<_> = recurrence.header.predecessors().filter_map(Block::terminator).collect();
    if ends.iter().any(|end| end.is_pad()) {
        return Err("a `catchswitch` leads to the header of one of its loops");
    }
    // For this the expander builds a phi from a preheader, and gives each back edge a value of its own.
    // SAFETY: the loop is current.
    let has_preheader = session.loop_at(recurrence.header).is_some_and(|of| unsafe { ink_scev_has_preheader(of) });
    if !(recurrence.is_affine() || (has_preheader && ends.len() == 2)) {
        return Err("a recurrence that is not affine needs a loop with a preheader and one latch; run `loop-simplify`");
    }
    Ok(())
}

impl<'ir> ScalarEvolution<'ir> {
    /// Whether [`Builder::expand`](crate::edit::Builder::expand) can compute `scev` just before `at`.
    pub fn can_expand(&self, scev: &Scev<'ir>, at: impl Into<Instruction<'ir>>) -> bool {
        let at = at.into();
        let at = match at.block().final_call() {
            Some(call) if std::iter::successors(call.next(), |it| it.next()).any(|it| it == at) => call.into(),
            _ => at,
        };
        Expansion::default().add(self, scev, at).is_ok()
    }

    fn check_parts(&self, session: &Session<'ir>, scev: &Scev<'ir>, at: Instruction<'ir>) -> Result<(), &'static str> {
        let mut inside = vec![at.block()];
        for node in scev.nodes() {
            if let Some(recurrence) = node.as_recurrence() {
                check_loop(recurrence, session)?;
                inside.push(recurrence.header);
            } else if let ScevKind::UDiv(_, divisor) = node.kind() {
                if !EXPANDS_DIVISION_BY_ZERO && divisor.as_u64() == Some(0) {
                    return Err("it divides by the constant 0, which needs LLVM 20");
                }
            } else if let Some(instruction) = node.as_value().and_then(Value::as_instruction) {
                if !self.0.dominators().is_available(*instruction, at) {
                    return Err("it needs a value that is not yet computed there");
                }
                if instruction.opcode() == Opcode::CallBr {
                    return Err("it needs the result of a `callbr`");
                }
            }
        }
        // The expander hoists code to the top of any of these.
        let mut tops =
            inside.into_iter().flat_map(|block| std::iter::successors(Some(block), |&it| session.outer_header(it)));
        if tops.any(|block| block.first_insertion_point().is_none()) {
            return Err("one of its loops begins with a `catchswitch`");
        }
        Ok(())
    }
}

impl<'ir> Expansion<'ir> {
    /// The error says why `scev` cannot be computed just before `at`.
    pub(crate) fn add(
        &mut self,
        evolution: &ScalarEvolution<'ir>,
        scev: &Scev<'ir>,
        at: Instruction<'ir>,
    ) -> Result<(), &'static str> {
        let session = evolution.session().ok_or("edits have left the function invalid")?;
        if at.opcode() == Opcode::Phi || at.is_pad() || !evolution.0.dominators().is_reachable(at.block()) {
            return Err("no code can run there");
        }
        let raw = session.import(scev).ok_or("its values or loops are no longer as they were")?;
        if !session.is_defined_in(at.block()) {
            return Err("it needs a value or a loop that not every path there goes through");
        }
        // LLVM may have simplified it to something else.
        let simplified = session.export(raw).ok_or("it has grown too large")?;
        evolution.check_parts(&session, &simplified, at)?;
        self.evolution = Some(session.evolution);
        self.expressions.push(raw);
        self.places.push(at);
        Ok(())
    }

    /// Returns the values, and the new instructions. The caller must record the edit.
    ///
    /// # Safety
    /// All was added from one function's analysis, and there has been no edit since.
    pub(crate) unsafe fn run(self, ahead_of_records: bool) -> (Vec<Value<'ir>>, Vec<Instruction<'ir>>) {
        unsafe extern "C" fn note<'ir>(list: *mut c_void, new: Instruction<'ir>) {
            // SAFETY: this is the list that is passed below.
            unsafe { &mut *list.cast::<Vec<Instruction<'ir>>>() }.push(new);
        }
        let mut values: Vec<Value<'ir>> = self.places.iter().map(|&it| it.into()).collect();
        let mut new = Vec::new();
        if let Some(evolution) = self.evolution {
            let (expressions, places) = (self.expressions.as_ptr(), self.places.as_ptr());
            let (count, list) = (values.len(), std::ptr::from_mut(&mut new).cast());
            // SAFETY: the caller's promise; the three lists have one length, and `add` has checked each entry.
            unsafe {
                ink_scev_expand(
                    evolution,
                    expressions,
                    places,
                    values.as_mut_ptr(),
                    count,
                    ahead_of_records,
                    list,
                    note,
                )
            };
        }
        (values, new)
    }
}
