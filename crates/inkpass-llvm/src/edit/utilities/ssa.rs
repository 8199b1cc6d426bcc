//! Giving uses the definitions that reach them, with phis where paths join.

use std::ffi::c_void;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{ink_is_lifetime_marker, require_ordinary};
use crate::changes::Changes;
use crate::edit::calls::has_no_address;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Function, Instruction, Opcode, Use, Value, require_type};

#[repr(C)]
struct Definition<'ir>(Block<'ir>, Value<'ir>);

#[repr(C)]
struct Operand<'ir>(Value<'ir>, usize);

type Report<'ir> = unsafe extern "C" fn(*mut c_void, Value<'ir>, usize);

unsafe extern "C" {
    fn ink_update_ssa<'ir>(definitions: *const Definition<'ir>, defined: usize, uses: *const Operand<'ir>, used: usize);
    fn ink_find_undominated<'ir>(function: Function<'ir>, state: *mut c_void, report: Report<'ir>);
}

fn undominated_uses<'ir>(function: Function<'ir>) -> Vec<Use<'ir>> {
    unsafe extern "C" fn collect<'ir>(uses: *mut c_void, user: Value<'ir>, index: usize) {
        // SAFETY: the shim passes back the vector that it was given.
        unsafe { &mut *uses.cast::<Vec<Use<'ir>>>() }.push(Use { user, index });
    }
    let mut uses = Vec::<Use<'ir>>::new();
    // SAFETY: the function has a body, whose control flow the editor keeps whole.
    unsafe { ink_find_undominated(function, std::ptr::from_mut(&mut uses).cast(), collect) };
    uses
}

/// The block where `invoke` continues, if its result is defined in all of that.
fn result_block(invoke: Instruction<'_>) -> Option<Block<'_>> {
    let normal = invoke.block().successors().next()?;
    (normal.predecessors().len() == 1 && normal.phis().len() == 0).then_some(normal)
}

impl<'ir> Editor<'ir> {
    /// Treats `definitions` as the values of one variable at the ends of their blocks, and gives each of `uses` the
    /// value that reaches it, adding phis as needed. On a path with no definition that is poison.
    ///
    /// A use sees the definition of its own block only if that is an earlier instruction of the block. An operand
    /// that is a constant cannot be among `uses`, unless it is a phi's.
    pub fn update_ssa(&mut self, definitions: &[(Block<'ir>, Value<'ir>)], uses: &[Use<'ir>]) -> Result<()> {
        let Some(&(first, model)) = definitions.first() else { return refuse("update SSA", "there is no definition") };
        self.require_editable(first)?;
        let (function, mut seen) = (first.function(), FxHashSet::default());
        for &(block, value) in definitions {
            self.require_usable(block.into(), function)?;
            self.require_usable(value, function)?;
            require_type(value, model.ty())?;
            require_ordinary(value)?;
            if has_no_address(value) || !seen.insert(block) {
                return refuse(format!("define `{value:?}` in `{block:?}`"), "it is no value, or the block has one");
            }
        }
        for at in uses {
            self.require_usable(at.user, function)?;
            let may_vary =
                |user: Instruction<'ir>, old: Value<'ir>| user.opcode() == Opcode::Phi || old.owner().is_some();
            match (at.user.as_instruction(), at.user.operand(at.index)) {
                (Some(user), Some(old)) if may_vary(user, old) => require_type(old, model.ty())?,
                _ => return refuse(format!("rewrite operand {} of `{:?}`", at.index, at.user), "it is no variable"),
            }
        }
        // SAFETY: all was checked above.
        unsafe { self.rewrite_uses(definitions, uses) };
        Ok(())
    }

    /// # Safety
    /// There is a definition. All are of one function and of the type of `uses`, which are instructions' and may vary.
    pub(super) unsafe fn rewrite_uses(&mut self, definitions: &[(Block<'ir>, Value<'ir>)], uses: &[Use<'ir>]) {
        let is_marker = |at: &Use<'ir>| at.user.as_instruction().is_some_and(|it| ink_is_lifetime_marker(it));
        let marked: Vec<_> =
            uses.iter().filter(|at| is_marker(at)).filter_map(|at| at.user.operand(at.index)).collect();
        if !marked.is_empty() {
            for slot in definitions.iter().map(|it| it.1).chain(marked).filter(|it| it.as_instruction().is_some()) {
                self.drop_lifetime_markers(slot);
            }
        }
        let uses: Vec<_> = uses.iter().filter(|at| !at.user.is_erased()).map(|at| Operand(at.user, at.index)).collect();
        let definitions: Vec<_> = definitions.iter().map(|&(block, value)| Definition(block, value)).collect();
        self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        // SAFETY: the caller's promise.
        unsafe { ink_update_ssa(definitions.as_ptr(), definitions.len(), uses.as_ptr(), uses.len()) }
    }

    /// Mends each use in `function` that its definition no longer dominates, as after a change of edges, and returns
    /// how many there were. It gets the value that the definition last had, or poison on a path that did not pass it.
    pub fn repair_ssa(&mut self, function: Function<'ir>) -> Result<usize> {
        self.require_editable(function)?;
        self.require_body(function)?;
        let broken = undominated_uses(function);
        let count = broken.len();
        let (mut values, mut uses_of) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for at in broken {
            let Some(value) = at.user.operand(at.index).and_then(Value::as_instruction) else { continue };
            require_ordinary(*value)?;
            if value.opcode() == Opcode::CallBr {
                return refuse(format!("mend the uses of `{value}`"), "it is defined on several edges");
            }
            values.extend(Some(value).filter(|it| !uses_of.contains_key(it)));
            uses_of.entry(value).or_default().push(at);
        }
        let crowded: Vec<_> = values.iter().filter(|&&it| it.is_terminator() && result_block(it).is_none()).collect();
        if !crowded.is_empty() {
            for from in crowded.into_iter().map(|invoke| invoke.block()) {
                let normal = from.successors().next().unwrap_or(from);
                self.split_groups(normal, &[vec![from]], "normal");
            }
            // The splits have reordered the entries of phis.
            return self.repair_ssa(function).map(|_| count);
        }
        for value in values {
            let home = if value.is_terminator() { result_block(value) } else { None };
            // SAFETY: the uses are of this value, which may go through a phi.
            unsafe { self.rewrite_uses(&[(home.unwrap_or(value.block()), *value)], &uses_of[&value]) };
        }
        Ok(count)
    }
}
