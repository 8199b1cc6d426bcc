//! Barriers and fences.

use inkpass::Result;
use inkpass::edit::{Builder, Editor, Terminator};
use inkpass::ir::{AtomicOrdering, Call, Instruction, Slot, Value};

use super::ids::Grid;
use super::sub_groups;
use crate::builtins::Synchronization;
use crate::memory_model::{opencl_ordering, opencl_scope, spirv_ordering, spirv_scope};
use crate::target::MemoryScope;

// SPIR-V's execution scopes.
const WORKGROUP: u64 = 2;
const SUBGROUP: u64 = 3;
const INVOCATION: u64 = 4;

/// Who waits at a barrier.
#[derive(Clone, Copy)]
enum Waiting {
    Group,
    SubGroup,
}

/// Replaces `call`, or returns why it must stay.
pub(super) fn lower<'ir>(
    editor: &mut Editor<'ir>,
    grid: Grid<'_, 'ir>,
    call: Call<'ir>,
    kind: Synchronization,
) -> Result<Option<&'static str>> {
    use Synchronization::*;
    let arguments: Vec<_> = call.arguments().collect();
    let site = Site { grid, call };
    let kept = match (kind, &arguments[..]) {
        (GroupBarrier | SubGroupBarrier, _) => {
            let scope = arguments.get(1).map_or(MemoryScope::Group, |&scope| opencl_scope(scope));
            site.barrier(
                editor,
                call.into(),
                if kind == GroupBarrier { Waiting::Group } else { Waiting::SubGroup },
                scope,
            )?
        }
        (ControlBarrier, &[execution, memory, _]) => match execution.as_u64() {
            Some(WORKGROUP) => site.barrier(editor, call.into(), Waiting::Group, spirv_scope(memory))?,
            Some(SUBGROUP) => site.barrier(editor, call.into(), Waiting::SubGroup, spirv_scope(memory))?,
            Some(_) => Some("its execution scope is neither 2, the work-group, nor 3, the sub-group"),
            None => site.choose_at_run_time(editor, execution, spirv_scope(memory))?,
        },
        (MemoryBarrier, &[scope, semantics]) => site.fence(editor, spirv_ordering(semantics), spirv_scope(scope))?,
        (Fence, &[_, order, scope]) => site.fence(editor, opencl_ordering(order), opencl_scope(scope))?,
        _ => site.fence(editor, AtomicOrdering::AcquireRelease, MemoryScope::Group)?,
    };
    if kept.is_none() {
        editor.erase(call)?;
    }
    Ok(kept)
}

/// One call that is being lowered.
struct Site<'t, 'ir> {
    grid: Grid<'t, 'ir>,
    call: Call<'ir>,
}

impl<'ir> Site<'_, 'ir> {
    fn fence(
        &self,
        editor: &mut Editor<'ir>,
        ordering: AtomicOrdering,
        scope: MemoryScope,
    ) -> Result<Option<&'static str>> {
        // LLVM has no relaxed fence, and older programs that ask for one mean this.
        let ordering = if ordering == AtomicOrdering::Monotonic { AtomicOrdering::AcquireRelease } else { ordering };
        let is_built = self.grid.target.fence(&mut editor.before(self.call)?, ordering, scope)?;
        Ok((!is_built).then_some("this target has no fence that inkpass knows of"))
    }

    /// Builds a barrier before `anchor`.
    fn barrier(
        &self,
        editor: &mut Editor<'ir>,
        anchor: Instruction<'ir>,
        waiting: Waiting,
        scope: MemoryScope,
    ) -> Result<Option<&'static str>> {
        let (target, previous) = (self.grid.target, anchor.previous());
        let at = &mut editor.before(anchor)?;
        at.locate_as(self.call)?;
        let is_built = match waiting {
            Waiting::Group => target.barrier(at, scope).map(|()| true)?,
            Waiting::SubGroup => {
                let members = &mut |at: &mut Builder<'_, 'ir>| sub_groups::members(at, self.grid);
                target.sub_group_barrier(at, scope, members)?
            }
        };
        // A convergence token may go only to a convergent call, and must go to each.
        let built = std::iter::successors(anchor.previous(), |it| it.previous()).take_while(|&it| Some(it) != previous);
        for call in built.filter_map(|it| it.as_call()).collect::<Vec<_>>() {
            if call.callee().is_some_and(|callee| callee.attributes().get(Slot::Function, "convergent").is_some()) {
                editor.copy_bundles(call, self.call)?;
            }
        }
        Ok((!is_built).then_some(sub_groups::UNKNOWN))
    }

    /// Branches on the execution scope. One that no GPU has a barrier for traps.
    fn choose_at_run_time(
        &self,
        editor: &mut Editor<'ir>,
        execution: Value<'ir>,
        scope: MemoryScope,
    ) -> Result<Option<&'static str>> {
        let (head, function) = (self.call.block(), self.call.function());
        let rest = editor.split_block(self.call, "")?;
        let unsupported = editor.add_block(function, "")?;
        let mut at = editor.at_end(unsupported)?;
        at.locate_as(self.call)?;
        at.intrinsic("llvm.trap", at.module().void_type(), &[])?;
        let mut cases = vec![(execution.ty().int(INVOCATION as i64)?, rest)];
        for (number, waiting) in [(WORKGROUP, Waiting::Group), (SUBGROUP, Waiting::SubGroup)] {
            let block = editor.add_block(function, "")?;
            let jump = editor.set_terminator(block, Terminator::Jump(rest))?;
            let is_built = self.barrier(editor, jump, waiting, scope)?.is_none();
            cases.push((execution.ty().int(number as i64)?, if is_built { block } else { unsupported }));
        }
        editor.set_terminator(head, Terminator::Switch(execution, unsupported, &cases))?;
        Ok(None)
    }
}
