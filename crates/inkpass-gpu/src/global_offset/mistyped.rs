//! Calls that may reach a reader in a way that a clone cannot follow.
//!
//! A clone's indirect call is compared only with the readers of its own type, and only by their addresses.

use inkpass::analysis::CallGraph;
use inkpass::ir::{Function, Global, Module, Opcode, TypeKind, Value};
use inkpass::{Diagnostic, Error, ModuleCx, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// `readers` are those whose address is taken.
pub(super) fn check<'ir>(m: &ModuleCx<'ir>, graph: &CallGraph<'ir>, readers: &[Function<'ir>]) -> Result<()> {
    let Some(&first) = readers.first() else { return Ok(()) };
    refuse_ifuncs(m.module(), readers)?;
    let calls = graph.indirect_calls();
    let warn = |reader: Function<'ir>, call: inkpass::ir::Call<'ir>| {
        let message = format!(
            "`{}` makes an indirect call of type `{}`; if that reaches `{}`, a `{}`, its global offset is zero",
            call.function().name(),
            call.signature(),
            reader.name(),
            reader.signature()
        );
        m.report(Diagnostic::warning(message).at(call).help("call a function with its own type"));
    };
    // Calls of many types are ordinary, as with virtual functions. These three signs are not.
    let never_called = readers.iter().find(|&&it| graph.indirect_callers(graph.prototype_of(it)).is_empty());
    let has_no_callee = calls.iter().find(|&&call| graph.indirect_callees(graph.prototype_at(call)).is_empty());
    let sources = Sources::of(readers);
    let mut is_said = false;
    for &call in &calls {
        let seen = sources.0.get(&call.called_value()).into_iter().flatten();
        if let Some(&reader) = seen.into_iter().find(|it| it.signature() != call.signature()) {
            warn(reader, call);
            is_said = true;
        }
    }
    match (never_called, has_no_callee, calls.first()) {
        _ if is_said => {}
        (reader, Some(&call), _) => warn(reader.copied().unwrap_or(first), call),
        (Some(&reader), None, Some(&call)) => warn(reader, call),
        _ => {}
    }
    Ok(())
}

/// An `ifunc` has an address of its own, which equals no reader's.
fn refuse_ifuncs<'ir>(module: Module<'ir>, readers: &[Function<'ir>]) -> Result<()> {
    let Some(ifunc) = module.ifuncs().find(|ifunc| ifunc.is_used()) else { return Ok(()) };
    let likeliest = readers.iter().find(|it| it.signature() == ifunc.value_type()).or(readers.first());
    let reader = likeliest.map(|it| it.name()).unwrap_or_default();
    let error =
        Error::new(format!("the ifunc `{}` may lead to `{reader}`, which reads the global offset", ifunc.name()))
            .help("no GPU's loader resolves an ifunc; call through a pointer");
    Err(match ifunc.users().next() {
        Some(user) => error.at(user),
        None => error,
    })
}

/// For each pointer that a reader's address plainly flows to, such readers: two of different types at most.
struct Sources<'ir>(FxHashMap<Value<'ir>, Vec<Function<'ir>>>);

impl<'ir> Sources<'ir> {
    fn of(readers: &[Function<'ir>]) -> Self {
        // A place stands for what it holds, and so has a node beside that of its address.
        let mut pending: Vec<_> = readers.iter().map(|&reader| (Value::from(reader), false, reader)).collect();
        let mut found = [FxHashMap::default(), FxHashMap::default()];
        while let Some((value, is_place, reader)) = pending.pop() {
            let known: &mut Vec<Function<'ir>> = found[usize::from(is_place)].entry(value).or_default();
            if known.len() == 2 || known.iter().any(|it| it.signature() == reader.signature()) {
                continue;
            }
            known.push(reader);
            pending.extend(next_steps(value, is_place).into_iter().map(|(next, is_place)| (next, is_place, reader)));
        }
        let [pointers, _] = found;
        Self(pointers)
    }
}

/// Whether `address` is a whole variable that holds only pointers. A structure's may have several types.
fn is_table(address: Value<'_>) -> bool {
    let contents = address
        .as_global()
        .map(Global::value_type)
        .or(address.as_instruction().and_then(|it| it.element_type().filter(|_| it.opcode() == Opcode::Alloca)));
    contents.is_some_and(|ty| ty.element().unwrap_or(ty).kind() == TypeKind::Pointer)
}

/// Where the pointer `value` goes next or, if `is_place`, the pointers that are stored at `value`.
fn next_steps(value: Value<'_>, is_place: bool) -> FxHashSet<(Value<'_>, bool)> {
    let mut steps = FxHashSet::default();
    for at in value.uses() {
        let Some(user) = at.user.as_instruction() else {
            match at.user.as_global() {
                Some(_) if is_place || !is_table(at.user) => {}
                Some(_) => drop(steps.insert((at.user, true))),
                None if at.user.ty().kind() == TypeKind::Struct => {}
                None => drop(steps.insert((at.user, is_place))),
            }
            continue;
        };
        let next = match user.opcode() {
            Opcode::AddrSpaceCast | Opcode::BitCast | Opcode::GetElementPtr | Opcode::Phi | Opcode::Select => {
                Some((at.user, is_place))
            }
            Opcode::Load if is_place => Some((at.user, false)),
            Opcode::Store if !is_place && at.index == 0 => {
                user.operand(1).map(Value::strip_casts).filter(|&it| is_table(it)).map(|place| (place, true))
            }
            _ => user.as_call().and_then(|call| call.callee()?.parameters().nth(at.index)).map(|it| (it, is_place)),
        };
        steps.extend(next);
    }
    steps
}
