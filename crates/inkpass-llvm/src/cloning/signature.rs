//! Changing a function's parameters in place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::Describer;
use super::parameter::NewParameter;
use crate::edit::builder::Builder;
use crate::edit::editor::{Editor, require_unused};
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Function, Global, Instruction, Tail, Type, Value, globals_in, require_type};

unsafe extern "C" {
    fn ink_take_body<'ir>(new: Function<'ir>, old: Function<'ir>);
    fn ink_replace_globals<'ir>(old: *const Global<'ir>, new: *const Value<'ir>, count: usize);
}

const ACTION: &str = "change the signature of";

/// Builds, at the top of the function, a parameter's old value from its new one.
type Rebuild<'a, 'ir> = &'a dyn Fn(&mut Builder<'_, 'ir>, Value<'ir>) -> Result<Value<'ir>>;

/// One change to a function's parameters. Indices count the parameters as they were.
#[non_exhaustive]
pub enum ParameterChange<'a, 'ir> {
    /// Adds a parameter after the last fixed one. Existing calls pass the given constant.
    Append(NewParameter<'ir>, Value<'ir>),
    /// Removes an unused parameter, and its argument from every call.
    Remove(usize),
    /// Gives a parameter another type, without the attributes that do not fit it. The closure builds
    /// the old value from the new one, at the top of the function. Nothing may call the function.
    Retype(usize, Type<'ir>, Rebuild<'a, 'ir>),
}

impl<'ir> Editor<'ir> {
    /// Replaces `function` with one that has other parameters, and returns it. The old handle is erased.
    ///
    /// The function keeps its name, place, body, attributes and debug information, and its calls follow.
    /// One whose address is taken is refused, as calls through the pointer could not.
    pub fn change_signature(
        &mut self,
        function: Function<'ir>,
        changes: &[ParameterChange<'_, 'ir>],
    ) -> Result<Function<'ir>> {
        self.require_changeable(function, changes)?;
        let new = self.move_to_new_signature(function, changes)?;
        self.retire(&[function], &[new]);
        Ok(new)
    }

    /// [`change_signature`](Self::change_signature) for several functions. Returns the new ones, in order.
    ///
    /// A list that holds many of them, such as `llvm.used`, is rebuilt once and not for each. If the closure of a
    /// [`Retype`](ParameterChange::Retype) fails, the functions before its own stay changed.
    pub fn change_signatures(
        &mut self,
        requests: &[(Function<'ir>, &[ParameterChange<'_, 'ir>])],
    ) -> Result<Vec<Function<'ir>>> {
        let old: Vec<_> = requests.iter().map(|&(function, _)| function).collect();
        let mut seen = FxHashSet::default();
        for &(function, changes) in requests {
            self.require_changeable(function, changes)?;
            if !seen.insert(function) {
                return refuse(format!("{ACTION} `{}`", function.name()), "it is asked for twice");
            }
        }
        let passed = requests.iter().flat_map(|&(_, changes)| changes).filter_map(|change| match change {
            ParameterChange::Append(_, value) => Some(*value),
            _ => None,
        });
        if let Some(taken) = globals_in(passed, false).filter_map(|it| it.as_function()).find(|it| seen.contains(it)) {
            return refuse(format!("{ACTION} `{}`", taken.name()), "its address would be passed");
        }
        let mut new = Vec::with_capacity(old.len());
        let result = requests.iter().try_for_each(|&(function, changes)| {
            // An earlier closure may have called it, or taken its address.
            self.require_changeable(function, changes)?;
            new.push(self.move_to_new_signature(function, changes)?);
            Ok(())
        });
        self.retire(&old[..new.len()], &new);
        result.map(|()| new)
    }

    /// Erases each of `old`, and puts its match in `new` where lists, aliases and metadata still hold it.
    fn retire(&mut self, old: &[Function<'ir>], new: &[Function<'ir>]) {
        // SAFETY: the lists are equally long, each pair is of one address space, and `old` has no blocks.
        unsafe { ink_replace_globals(old.as_ptr().cast(), new.as_ptr().cast(), old.len().min(new.len())) };
        for &function in old {
            self.bury_global(*function);
        }
    }

    /// `value` is an instruction or a parameter.
    fn poison_uses(&mut self, value: Value<'ir>) {
        // SAFETY: the types are the same.
        unsafe { self.move_uses(value, value.ty().poison()) }
    }

    /// Moves the name, body and calls of `function` to a new one.
    fn move_to_new_signature(
        &mut self,
        function: Function<'ir>,
        changes: &[ParameterChange<'_, 'ir>],
    ) -> Result<Function<'ir>> {
        let old: Vec<_> = function.parameters().collect();
        let mut slots: Vec<_> = old.iter().enumerate().map(|(index, it)| Some((it.ty(), Some(index)))).collect();
        let (mut appended, mut passed) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                ParameterChange::Remove(index) => slots[*index] = None,
                ParameterChange::Retype(index, ty, _) => slots[*index] = Some((*ty, Some(*index))),
                ParameterChange::Append(parameter, value) => {
                    slots.push(Some((parameter.ty, None)));
                    appended.push(parameter.clone());
                    passed.push((*value, None));
                }
            }
        }
        let parameters: Vec<_> = slots.iter().flatten().copied().collect();
        let new = self.create_like(function, b"", &parameters);
        // SAFETY: the new function is empty; the old one's parameters are replaced just below.
        unsafe { ink_take_body(new, function) };
        let kept: Vec<_> = new.parameters().zip(parameters.iter().filter_map(|&(_, source)| source)).collect();
        let body: FxHashSet<_> = new.instructions().collect();
        let values = self
            .confined_to(new, |editor| editor.rebuild_parameters(new, &old, &kept, changes))
            .inspect_err(|_| self.give_body_back(function, new, &body))?;
        let attributes = NewParameter::attributes_of(&appended, kept.len());
        self.add_parameter_attributes(new.attributes(), &attributes)?;
        for (&(parameter, index), value) in kept.iter().zip(values) {
            self.rename(parameter, old[index].name_bytes())?;
            // SAFETY: `value` is of the new function, and has the type of the parameter that it replaces.
            unsafe { self.move_uses(old[index], value) };
        }
        // Only debug records can still refer to these.
        for (&removed, _) in old.iter().zip(&slots).filter(|(_, slot)| slot.is_none()) {
            self.poison_uses(removed);
        }
        for call in function.call_sites() {
            let is_kept =
                |&(_, index): &(Value<'ir>, Option<usize>)| index.is_some_and(|i| i >= old.len() || slots[i].is_some());
            let mut arguments: Vec<_> = call.arguments().zip((0..).map(Some)).filter(is_kept).collect();
            arguments.splice(kept.len()..kept.len(), passed.iter().copied());
            let call = self.recreate_call(call, new.into(), &arguments, parameters.len())?;
            self.add_parameter_attributes(call.attributes(), &attributes)?;
        }
        Describer::new(self.module()).describe_parameters(new, &appended)?;
        Ok(new)
    }

    /// Undoes a change that has failed. `body` is the instructions that `old` had.
    fn give_body_back(&mut self, old: Function<'ir>, new: Function<'ir>, body: &FxHashSet<Instruction<'ir>>) {
        let built: Vec<_> = new.instructions().filter(|it| !body.contains(it) && !it.is_terminator()).collect();
        for value in built.iter().map(|&it| *it).chain(new.parameters()) {
            self.poison_uses(value);
        }
        for instruction in built {
            self.bury(instruction);
        }
        // SAFETY: the old function is empty, and the body uses no parameters but its.
        unsafe { ink_take_body(old, new) };
        self.retire(&[new], &[old]);
    }

    /// What stands for each old parameter in `kept`, which pairs new parameters with indices into `old`.
    fn rebuild_parameters(
        &mut self,
        new: Function<'ir>,
        old: &[Value<'ir>],
        kept: &[(Value<'ir>, usize)],
        changes: &[ParameterChange<'_, 'ir>],
    ) -> Result<Vec<Value<'ir>>> {
        let mut rebuilds = FxHashMap::default();
        for change in changes {
            if let ParameterChange::Retype(index, _, rebuild) = change {
                rebuilds.insert(index, rebuild);
            }
        }
        let mut values = Vec::new();
        // Builders go in at the very top, so the last one built comes first.
        for &(parameter, index) in kept.iter().rev() {
            let value = match rebuilds.get(&index) {
                Some(rebuild) => rebuild(&mut self.at_entry(new)?, parameter)?,
                None => parameter,
            };
            self.require_usable(value, new)?;
            require_type(value, old[index].ty())?;
            values.push(value);
        }
        // A later closure may have erased what an earlier one returned.
        values.iter().try_for_each(|&value| self.require_live(value))?;
        values.reverse();
        Ok(values)
    }

    fn require_changeable(&self, function: Function<'ir>, changes: &[ParameterChange<'_, 'ir>]) -> Result<()> {
        self.require_module_pass(|| format!("{ACTION} `{}`", function.name()))?;
        self.require_reshapable(function, ACTION)?;
        let fail = |reason: &str| refuse(format!("{ACTION} `{}`", function.name()), reason);
        if function.is_address_taken() {
            return fail("its address is taken");
        }
        if function.call_sites().any(|call| call.signature() != function.signature()) {
            return fail("it is called with another type");
        }
        if function.call_sites().chain(function.calls()).any(|call| call.tail() == Tail::Must) {
            return fail("a `musttail` call needs it as it is");
        }
        let (parameters, is_called) = (function.parameters(), function.call_sites().len() > 0);
        let parameter = |index: usize| parameters.as_slice().get(index).copied();
        let mut changed = FxHashSet::default();
        for change in changes {
            match *change {
                ParameterChange::Remove(index) | ParameterChange::Retype(index, ..) if parameter(index).is_none() => {
                    return fail(&format!("it has no parameter {index}"));
                }
                ParameterChange::Remove(index) | ParameterChange::Retype(index, ..) if !changed.insert(index) => {
                    return fail(&format!("parameter {index} is changed twice"));
                }
                ParameterChange::Remove(index) => parameter(index).into_iter().try_for_each(require_unused)?,
                ParameterChange::Retype(..) if is_called => {
                    return fail("its callers would still pass the old type; move them to a clone first");
                }
                ParameterChange::Retype(_, ty, _) => drop(ty.require_sized()?),
                ParameterChange::Append(_, value) if !value.is_constant() => {
                    return Err(EditError::NotConstant { value: value.describe() });
                }
                ParameterChange::Append(ref parameter, value) => {
                    self.require_live(value)?;
                    require_type(value, parameter.ty.require_sized()?)?
                }
            }
        }
        Ok(())
    }
}
