//! `lower-work-items`: work-item builtins, barriers and fences become the target's intrinsics.
//!
//! A vendor's library would do the same, but would hide the read of the global offset inside
//! `get_global_id`, or leave it out. Here it stays a call, for `globaloffset` to find.

mod barriers;
mod ids;
mod own_definitions;
mod sub_groups;

use inkpass::analysis::CallGraph;
use inkpass::edit::Editor;
use inkpass::ir::{Call, Function, Module, Slot};
use inkpass::{Diagnostic, ModuleCx, ModulePass, Result};
use tracing::debug;

use self::ids::Grid;
use crate::builtins::{self, Builtin, OFFSET_READ, Quantity};
use crate::target::{Target, Targets};
use crate::variables;

pub(crate) struct LowerWorkItems {
    pub(crate) targets: Targets,
    /// Whether to lower the calls of a builtin that the module defines.
    pub(crate) overrides: bool,
    /// What `get_work_dim` gives, if the user has said.
    pub(crate) work_dimensions: Option<u32>,
}

impl ModulePass for LowerWorkItems {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(m) else { return Ok(()) };
        let grid = Grid { target, size: target.size_type(m.module()) };
        if self.overrides {
            own_definitions::free_the_offset_read(m.edit())?;
        }
        variables::to_calls(m, grid.size, |_| true)?;
        if !self.overrides {
            own_definitions::warn_of_lost_offsets(m, target);
        }
        let mut lowered = 0;
        for (function, builtin) in self.builtins_in(m.module(), grid)? {
            let mut kept = None;
            for call in function.call_sites().rev() {
                match self.lower(m.edit(), grid, call, builtin)? {
                    Some(reason) => kept = kept.or(Some((call, reason))),
                    None => lowered += 1,
                }
            }
            let name = function.name();
            debug!(name, ?builtin, is_kept = kept.is_some(), "lowered the calls of a builtin");
            match kept {
                Some((call, reason)) => {
                    m.report(Diagnostic::warning(format!("a call of `{name}` stays: {reason}")).at(call))
                }
                None if function.is_address_taken() => {
                    m.report(Diagnostic::warning(format!("`{name}` stays: its address is taken")))
                }
                None if function.is_used() || !function.is_declaration() => {}
                None => m.edit().erase_global(*function)?,
            }
        }
        if lowered > 0 {
            m.count("builtin calls lowered", lowered);
            withdraw_promises(m, target)?;
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }

    /// A module's own definition of a builtin may do anything.
    fn changes_behaviour(&self) -> bool {
        self.overrides
    }
}

impl LowerWorkItems {
    /// The builtins whose calls are to be lowered, all checked before any is touched.
    fn builtins_in<'ir>(&self, module: Module<'ir>, grid: Grid<'_, 'ir>) -> Result<Vec<(Function<'ir>, Builtin)>> {
        let mut found = Vec::new();
        for (name, builtin) in builtins::functions() {
            let Some(function) = module.function(name).filter(|it| it.is_declaration() || self.overrides) else {
                continue;
            };
            // An undefined read of the offset is `globaloffset`'s to lower.
            let is_read = matches!(builtin, Builtin::Along(Quantity::GlobalOffset, _)) && function.is_declaration();
            if !is_read || name == OFFSET_READ {
                builtins::require_signature(function, builtin.signature(module, grid.size)?)?;
            }
            if !is_read {
                found.push((function, *builtin));
            }
        }
        Ok(found)
    }

    /// Replaces `call`, or returns why it must stay.
    fn lower<'ir>(
        &self,
        editor: &mut Editor<'ir>,
        grid: Grid<'_, 'ir>,
        call: Call<'ir>,
        builtin: Builtin,
    ) -> Result<Option<&'static str>> {
        if !call.is_used() && !matches!(builtin, Builtin::Synchronize(..)) {
            editor.erase(call)?;
            return Ok(None);
        }
        let at = &mut editor.before(call)?;
        let value = match (builtin, self.work_dimensions) {
            (Builtin::Synchronize(kind, _), _) => return barriers::lower(editor, grid, call, kind),
            (Builtin::Along(quantity, axis), _) => Ok(grid.along(at, quantity, axis, call)?),
            (Builtin::GlobalLinearId, _) => Ok(grid.global_linear_id(at)?),
            (Builtin::LocalLinearId, _) => Ok(grid.local_linear_id(at)?),
            (Builtin::WorkDimensions, Some(fixed)) => Ok(call.ty().int(fixed.into())?),
            (Builtin::WorkDimensions, None) => grid.target.work_dimensions(at)?.ok_or(
                "this target's hardware does not know the number of dimensions; the option `work-dim=N` fixes it",
            ),
            (Builtin::SubGroup(query), _) => sub_groups::query(at, grid, query)?.ok_or(sub_groups::UNKNOWN),
            (Builtin::Mask(mask), _) => sub_groups::mask(at, grid, mask)?.ok_or(sub_groups::UNKNOWN),
        };
        match value {
            Ok(value) => editor.replace(call, value)?,
            Err(reason) => return Ok(Some(reason)),
        }
        Ok(None)
    }
}

/// The back end trusts an attribute that says that a register is unused, and would not set it up.
fn withdraw_promises(m: &mut ModuleCx<'_>, target: &dyn Target) -> Result<()> {
    let module = m.module();
    let graph = CallGraph::with_entry_conventions(module, target.kernel_conventions());
    for (intrinsic, attribute) in target.unused_intrinsic_attributes() {
        for function in graph.leading_to(module.function(intrinsic)).functions() {
            for holder in function.call_sites().map(Call::attributes).chain([function.attributes()]) {
                m.edit().remove_attribute(holder, Slot::Function, &attribute)?;
            }
        }
    }
    Ok(())
}
