//! SPIR-V's builtin variables. A load of one becomes a call of the function that means the same.

use inkpass::edit::{Builder, Editor};
use inkpass::ir::{Function, Global, Instruction, Module, Opcode, Type, Value};
use inkpass::{Diagnostic, Error, ModuleCx, Result};
use rustc_hash::FxHashSet;

use crate::builtins::{self, Builtin, QUERIES};

/// Rewrites the undefined variables of the builtins that `is_wanted` picks. `size` is `size_t`.
pub(crate) fn to_calls<'ir>(m: &mut ModuleCx<'ir>, size: Type<'ir>, is_wanted: impl Fn(Builtin) -> bool) -> Result<()> {
    let module = m.module();
    for (builtin, _, spirv) in QUERIES.into_iter().filter(|row| is_wanted(row.0)) {
        let found = module.global(builtins::variable_name(spirv));
        let Some(variable) = found.filter(|it| it.is_declaration() && it.as_function().is_none()) else { continue };
        let signature = builtin.signature(module, size)?;
        let query = builtins::declare_query(m.edit(), &builtins::function_name(builtin, spirv), signature)?;
        let (addresses, users) = trace(variable);
        let mut stuck = None;
        for user in users {
            if user.opcode() != Opcode::Load || !replace_load(m.edit(), user, variable, query)? {
                stuck = stuck.or(Some(user));
            }
        }
        if let Some(user) = stuck {
            let message = format!("`{}` stays: it is used other than by loading its elements", variable.name());
            if builtin.includes_offset() {
                return Err(Error::new(message).at(user).help("its reads of the global offset cannot be found"));
            }
            m.report(Diagnostic::warning(message).at(user));
            continue;
        }
        for address in addresses.into_iter().rev() {
            m.edit().erase(address)?;
        }
        if !variable.is_used() {
            m.edit().erase_global(variable)?;
        }
    }
    Ok(())
}

/// The instructions that compute addresses in `variable`, each before its users; and all others that use one.
fn trace(variable: Global<'_>) -> (Vec<Instruction<'_>>, Vec<Instruction<'_>>) {
    let (mut addresses, mut users, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut pending = vec![Value::from(variable)];
    while let Some(address) = pending.pop() {
        for user in address.uses().rev().map(|at| at.user).filter(|&user| seen.insert(user)) {
            match user.as_instruction() {
                Some(step)
                    if matches!(step.opcode(), Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast) =>
                {
                    addresses.push(step);
                    pending.push(user);
                }
                Some(other) => users.push(other),
                None if user.as_global().is_none() => pending.push(user),
                None => {}
            }
        }
    }
    (addresses, users)
}

/// Which element of `variable` `pointer` points to: a constant, plus perhaps a value.
fn element_at<'ir>(
    module: Module<'ir>,
    pointer: Value<'ir>,
    variable: Global<'ir>,
    element: Type<'ir>,
) -> Option<(i64, Option<Value<'ir>>)> {
    let (mut base, mut bytes) = module.strip_constant_offsets(pointer);
    let mut dynamic = None;
    if let Some(step) = base.as_instruction().filter(|it| it.opcode() == Opcode::GetElementPtr) {
        let (from, stride, index) = match *step.operands().as_slice() {
            [from, index] => (from, step.element_type()?, index),
            [from, first, index] if first.as_u64() == Some(0) => (from, step.element_type()?.element()?, index),
            _ => return None,
        };
        let (outer, more) = module.strip_constant_offsets(from);
        index.ty().int_bits().filter(|_| module.size_of(stride) == module.size_of(element))?;
        (base, bytes, dynamic) = (outer, bytes.checked_add(more)?, Some(index));
    }
    let width = i64::try_from(module.size_of(element)?).ok()?;
    (base == variable.into() && bytes % width == 0).then_some((bytes / width, dynamic))
}

/// Returns false, having done nothing, if `load` does not read whole elements.
fn replace_load<'ir>(
    editor: &mut Editor<'ir>,
    load: Instruction<'ir>,
    variable: Global<'ir>,
    query: Function<'ir>,
) -> Result<bool> {
    let (module, ty) = (editor.module(), load.ty());
    let word = module.int_type(32);
    let Some(element) = query.signature().result().map(Type::scalar).filter(|&it| it == ty.scalar()) else {
        return Ok(false);
    };
    let Some((first, dynamic)) = load.operand(0).and_then(|it| element_at(module, it, variable, element)) else {
        return Ok(false);
    };
    let (is_indexed, is_vector) = (query.parameters().len() == 1, query.signature().result() != Some(element));
    if !is_indexed && !is_vector && (first != 0 || dynamic.is_some() || ty != element) {
        return Ok(false);
    }
    let read = |at: &mut Builder<'_, 'ir>, lane: Value<'ir>| -> Result<Value<'ir>> {
        let mut index = word.int(first)?;
        for part in [Some(lane), dynamic].into_iter().flatten() {
            let cast = if part.ty().int_bits() > Some(32) { Opcode::Trunc } else { Opcode::ZExt };
            let part = at.cast(cast, part, word)?;
            index = if index.as_u64() == Some(0) { part } else { at.binary(Opcode::Add, index, part)? };
        }
        if is_indexed {
            return Ok(at.call(query, &[index])?.into());
        }
        let whole = at.call(query, &[])?.into();
        Ok(if is_vector { at.extract_element(whole, index)? } else { whole })
    };
    // Reading only the elements that are wanted leaves nothing dead, and no read of an offset that is not used.
    for user in load.users().filter(|user| user.opcode() == Opcode::ExtractElement && ty != element) {
        let value = read(&mut editor.before(user)?, user.operand(1).unwrap_or(word.zero()?))?;
        editor.replace(user, value)?;
    }
    if !load.is_used() {
        editor.erase(load)?;
        return Ok(true);
    }
    let mut at = editor.before(load)?;
    let mut value = if ty == element { read(&mut at, word.zero()?)? } else { ty.poison() };
    // No builtin has more elements; a longer load is out of bounds.
    for lane in 0..ty.length().unwrap_or(0).min(4) {
        let lane = word.int(lane as i64)?;
        let part = read(&mut at, lane)?;
        value = at.insert_element(value, part, lane)?;
    }
    editor.replace(load, value)?;
    Ok(true)
}
