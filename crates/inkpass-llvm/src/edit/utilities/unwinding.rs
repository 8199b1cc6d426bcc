//! How the funclets of Windows and WebAssembly exception handling nest.
//!
//! All that unwinds out of one funclet must go to one place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::pad_of;
use crate::edit::editor::Editor;
use crate::ir::{Block, Call, Function, Instruction, Opcode, Value};

unsafe extern "C" {
    pub(super) safe fn ink_has_funclets(function: Function<'_>) -> bool;
    fn ink_find_funclets<'ir>(
        function: Function<'ir>,
        calls: *const Call<'ir>,
        pads: *mut Option<Value<'ir>>,
        count: usize,
    ) -> Option<Call<'ir>>;
}

/// The pad that a `cleanuppad` or `catchswitch` lies within, or `none`. For a `catchpad`, its `catchswitch`.
pub(super) fn parent_of_pad(pad: Instruction<'_>) -> Option<Value<'_>> {
    match pad.opcode() {
        Opcode::CatchSwitch => pad.operand(0),
        Opcode::CleanupPad | Opcode::CatchPad => pad.operands().next_back(),
        _ => None,
    }
}

/// The pad `innermost`, and those round it. Edits may have tied them in a circle.
pub(super) fn enclosing_pads(innermost: Option<Value<'_>>) -> impl Iterator<Item = Instruction<'_>> {
    let mut seen = FxHashSet::default();
    std::iter::successors(innermost.and_then(Value::as_instruction), |&pad| parent_of_pad(pad)?.as_instruction())
        .take_while(move |&pad| seen.insert(pad))
}

/// The pad of the funclet that each of `calls`, which are in `function`, runs in. The error is one that is in several.
pub(super) fn funclets_of<'ir>(
    function: Function<'ir>,
    calls: &[Call<'ir>],
) -> Result<Vec<Option<Value<'ir>>>, Call<'ir>> {
    let mut pads = vec![None; calls.len()];
    // SAFETY: the calls are live and in the function, whose pads the editor has kept of their kinds.
    match unsafe { ink_find_funclets(function, calls.as_ptr(), pads.as_mut_ptr(), calls.len()) } {
        Some(shared) => Err(shared),
        None => Ok(pads),
    }
}

impl<'ir> Editor<'ir> {
    /// The pad that the terminator of `block` unwinds from.
    fn source_pad(&self, block: Block<'ir>) -> Option<Value<'ir>> {
        let last = block.terminator()?;
        match last.as_call() {
            Some(call) if self.placed_calls.contains(&call) => funclets_of(block.function(), &[call]).ok()?[0],
            Some(call) => call
                .operands()
                .skip(call.arguments().len())
                .find(|it| it.as_instruction().is_some_and(|it| it.is_pad())),
            None if last.opcode() == Opcode::CatchSwitch => Some(*last),
            None => last.operand(0),
        }
    }

    /// For each group of predecessors of the funclet's pad `to`, what a cleanup on their way to it must lie within.
    /// None where there can be no such cleanup.
    pub(super) fn cleanup_parents(&self, to: Block<'ir>, groups: &[Vec<Block<'ir>>]) -> Vec<Option<Value<'ir>>> {
        let level = pad_of(to).filter(|pad| pad.opcode() != Opcode::CatchPad).and_then(parent_of_pad);
        let outermost_left = |from| enclosing_pads(self.source_pad(from)).take_while(|&pad| Some(*pad) != level).last();
        let count_leavers = |blocks: FxHashSet<Block<'ir>>| {
            let mut counts = FxHashMap::<_, usize>::default();
            for funclet in blocks.into_iter().filter_map(outermost_left) {
                *counts.entry(funclet).or_default() += 1;
            }
            counts
        };
        let all = count_leavers(to.predecessors().collect());
        let parent = |group: &Vec<Block<'ir>>| {
            if count_leavers(group.iter().copied().collect())
                .iter()
                .all(|(funclet, count)| all.get(funclet) == Some(count))
            {
                return level;
            }
            // The cleanup can lie inside the funclet that an `invoke` leaves. MSVC's personality lets no cleanup hold one.
            let [only] = group[..] else { return None };
            let is_invoke = level.is_some() && only.terminator()?.opcode() == Opcode::Invoke;
            self.source_pad(only)
                .filter(|pad| is_invoke && pad.as_instruction().is_some_and(|it| it.opcode() == Opcode::CatchPad))
        };
        groups.iter().map(parent).collect()
    }
}
