//! Giving uses the definitions that reach them, with phis where paths join.

use std::ffi::c_void;

use inkwell::llvm_sys::core::LLVMSetOperand;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{block_of_use, ink_is_lifetime_marker, require_ordinary};
use super::reaching::{Point, reaching_values};
use crate::changes::Changes;
use crate::edit::calls::has_no_address;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Function, Instruction, Opcode, Use, Value, require_type};

type Report<'ir> = unsafe extern "C" fn(*mut c_void, Value<'ir>, usize);

unsafe extern "C" {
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
    /// Gives each of `uses` the value that a variable has there, adding phis as needed.
    ///
    /// The variable is `initial` when the function starts, which may be poison. Each of `assignments` is an instruction
    /// and the value that the variable has once that has run, such as a store and what it stores. Where the value is
    /// computed plays no part. An instruction's own operands are read before it assigns, and a phi's at the end of the
    /// block that they come from.
    ///
    /// An operand that is a constant cannot be among `uses`, unless it is a phi's.
    pub fn update_ssa(
        &mut self,
        initial: Value<'ir>,
        assignments: &[(Instruction<'ir>, Value<'ir>)],
        uses: &[Use<'ir>],
    ) -> Result<()> {
        let mut users = Vec::new();
        for at in uses {
            let may_vary =
                |user: Instruction<'ir>, old: Value<'ir>| user.opcode() == Opcode::Phi || old.owner().is_some();
            self.require_live(at.user)?;
            match (at.user.as_instruction(), at.user.operand(at.index)) {
                (Some(user), Some(old)) if may_vary(user, old) => {
                    require_type(old, initial.ty())?;
                    users.push(user);
                }
                _ => return refuse(format!("rewrite operand {} of `{:?}`", at.index, at.user), "it is no variable"),
            }
        }
        self.require_variable(initial, assignments, &users)?;
        // SAFETY: all was checked above.
        unsafe { self.rewrite_uses(initial, assignments, uses) };
        Ok(())
    }

    /// The value that a variable has just before each of `places`, adding phis as needed.
    ///
    /// The variable is described as for [`update_ssa`](Self::update_ssa).
    pub fn values_before(
        &mut self,
        initial: Value<'ir>,
        assignments: &[(Instruction<'ir>, Value<'ir>)],
        places: &[Instruction<'ir>],
    ) -> Result<Vec<Value<'ir>>> {
        self.require_variable(initial, assignments, places)?;
        if places.is_empty() {
            return Ok(Vec::new());
        }
        self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        let points: Vec<_> = places.iter().map(|&place| Point::Before(place)).collect();
        // SAFETY: all was checked above.
        Ok(unsafe { reaching_values(initial, assignments, &points) })
    }

    fn require_variable(
        &self,
        initial: Value<'ir>,
        assignments: &[(Instruction<'ir>, Value<'ir>)],
        readers: &[Instruction<'ir>],
    ) -> Result<()> {
        let places = || assignments.iter().map(|it| it.0).chain(readers.iter().copied());
        let Some(first) = places().next() else { return Ok(()) };
        self.require_editable(first)?;
        let function = first.function();
        places().try_for_each(|place| self.require_usable(*place, function))?;
        for value in assignments.iter().map(|it| it.1).chain([initial]) {
            self.require_usable(value, function)?;
            require_type(value, initial.ty())?;
            require_ordinary(value)?;
            if has_no_address(value) {
                return refuse(format!("assign `{value:?}`"), "it can only be called");
            }
        }
        if initial.as_instruction().is_some() {
            let reason = "it is not there when the function starts; start as poison, and assign it";
            return refuse(format!("start a variable as `{initial:?}`"), reason);
        }
        let mut seen = FxHashSet::default();
        match assignments.iter().find(|it| !seen.insert(it.0)) {
            Some((place, _)) => refuse(format!("assign twice at `{place}`"), "the order is not known"),
            None => Ok(()),
        }
    }

    /// # Safety
    /// As for [`reaching_values`]. The `uses` are instructions', have the variable's type, and may vary.
    pub(super) unsafe fn rewrite_uses(
        &mut self,
        initial: Value<'ir>,
        assignments: &[(Instruction<'ir>, Value<'ir>)],
        uses: &[Use<'ir>],
    ) {
        let is_marker = |at: &Use<'ir>| at.user.as_instruction().is_some_and(|it| ink_is_lifetime_marker(it));
        let (markers, uses): (Vec<Use<'ir>>, Vec<_>) = uses.iter().partition(|at| is_marker(at));
        let point = |at: Use<'ir>| match at.user.as_instruction()? {
            user if user.opcode() == Opcode::Phi => block_of_use(at).map(Point::End),
            user => Some(Point::Before(user)),
        };
        let points: Vec<_> = uses.iter().filter_map(|&at| point(at)).collect();
        self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        // SAFETY: the caller's promise, by which each use has a point.
        unsafe {
            for (at, value) in uses.iter().zip(reaching_values(initial, assignments, &points)) {
                LLVMSetOperand(at.user.raw(), at.index as u32, value.raw());
            }
        }
        // A marker takes only an `alloca`. They go last, as one may be the place of an assignment.
        if !markers.is_empty() {
            let marked: Vec<_> = markers.iter().filter_map(|at| at.user.operand(at.index)).collect();
            for slot in assignments.iter().map(|it| it.1).chain(marked).filter(|it| it.as_instruction().is_some()) {
                self.drop_lifetime_markers(slot);
            }
        }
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
            // The uses in the block where an `invoke` continues are dominated, and so are not among these.
            let home = if value.is_terminator() { result_block(value) } else { None };
            let place = home.and_then(Block::terminator).unwrap_or(value);
            let uses: Vec<_> = uses_of[&value].iter().copied().filter(|at| !at.user.is_erased()).collect();
            // SAFETY: the uses are of this value, which may go through a phi.
            unsafe { self.rewrite_uses(value.ty().poison(), &[(place, *value)], &uses) };
        }
        Ok(count)
    }
}
