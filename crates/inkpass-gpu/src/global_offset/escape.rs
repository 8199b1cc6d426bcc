//! Refuses a pointer to the offset that could outlive the frame that it points into.

use inkpass::analysis::CallGraph;
use inkpass::ir::{Call, Function, Instruction, Module, Opcode, Slot, Use, Value};
use inkpass::versions::CAPTURE_ATTRIBUTE;
use inkpass::{Error, Result};
use rustc_hash::FxHashSet;

use super::reads::Read;
use crate::target::Target;

pub(super) fn check<'ir>(
    module: Module<'ir>,
    target: &dyn Target,
    graph: &CallGraph<'ir>,
    calls: &[(Call<'ir>, Read)],
) -> Result<()> {
    let mut pointers: Vec<_> = calls.iter().filter(|(_, read)| *read == Read::Pointer).map(|&(call, _)| call).collect();
    if target.address_spaces().private == 0 && !pointers.is_empty() {
        // The zeros are a global, and a launched twin's frame outlives all. A called twin's copy does not.
        let is_called_kernel =
            |it: &Function<'ir>| target.is_kernel(*it) && (it.call_sites().len() > 0 || it.is_address_taken());
        let short_lived = graph.reached_from(module.definitions().filter(is_called_kernel));
        pointers.retain(|call| short_lived.contains(call.function()));
    }
    // Following all at once takes linear time, but may take one's way out for another's.
    if escape_of(&pointers).is_none() {
        return Ok(());
    }
    for call in pointers {
        if let Some(exit) = escape_of(&[call]) {
            let name = call.function().name();
            return Err(Error::new(format!(
                "the pointer to the global offset in `{name}` may outlive the frame that it points into"
            ))
            .at(call)
            .help(format!("it leaves through `{exit}`; pass on the three values instead")));
        }
    }
    Ok(())
}

/// An instruction through which the result of one of `reads` may outlive a function that holds one.
fn escape_of<'ir>(reads: &[Call<'ir>]) -> Option<Instruction<'ir>> {
    let owners: FxHashSet<_> = reads.iter().map(|read| read.function()).collect();
    let mut pending: Vec<_> = reads.iter().map(|&read| Value::from(read)).collect();
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let mut followed = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        for at in pointer.uses() {
            let user = at.user.as_instruction()?;
            let Some(carriers) = carriers(at, user, &owners, &mut followed) else { return Some(user) };
            pending.extend(carriers.into_iter().filter(|&carrier| seen.insert(carrier)));
        }
    }
    None
}

/// The values that the pointer flows into at this use, or `None` if that cannot be followed.
///
/// `followed` holds the variables that it was stored in before, and the functions that returned it.
fn carriers<'ir>(
    at: Use<'ir>,
    user: Instruction<'ir>,
    owners: &FxHashSet<Function<'ir>>,
    followed: &mut FxHashSet<Value<'ir>>,
) -> Option<Vec<Value<'ir>>> {
    use Opcode::*;
    match user.opcode() {
        Load | ICmp => Some(Vec::new()),
        GetElementPtr | AddrSpaceCast | BitCast | Phi | Select | Freeze | InsertValue | ExtractValue => {
            Some(vec![*user])
        }
        Store if at.index == 1 => Some(Vec::new()),
        Store if !followed.insert(user.operand(1)?.strip_casts()) => Some(Vec::new()),
        Store => loads_of_local(user.operand(1)?),
        // Only a callee may return it, and then to any of its callers.
        Return if owners.contains(&user.function()) => None,
        Return if !followed.insert(user.function().into()) => Some(Vec::new()),
        Return if !user.function().is_address_taken() => Some(user.function().call_sites().map(Value::from).collect()),
        Call | Invoke => {
            let call = user.as_call()?;
            let slot = Slot::Parameter(at.index);
            let holders = call.callee().map(Function::attributes).into_iter().chain([call.attributes()]);
            let is_harmless = |holder: inkpass::ir::Attributed<'ir>| {
                holder.get(slot, "byval").is_some()
                    || holder.get(slot, CAPTURE_ATTRIBUTE).is_some_and(|it| it.as_int().unwrap_or(0) == 0)
            };
            if holders.into_iter().any(is_harmless) {
                return Some(Vec::new());
            }
            let callee = call.callee().filter(|callee| !callee.is_declaration() && !callee.is_interposable())?;
            Some(vec![callee.parameters().nth(at.index)?])
        }
        _ => None,
    }
}

/// The loads of a local variable that is only loaded and stored, as every variable is at `-O0`.
fn loads_of_local(address: Value<'_>) -> Option<Vec<Value<'_>>> {
    let local = address.strip_casts().as_instruction().filter(|it| it.opcode() == Opcode::Alloca)?;
    let mut loads = Vec::new();
    let mut pending = vec![*local];
    while let Some(address) = pending.pop() {
        for at in address.uses() {
            let user = at.user.as_instruction()?;
            let is_lifetime =
                || user.as_call().and_then(Call::callee).is_some_and(|it| it.name().starts_with("llvm.lifetime."));
            match user.opcode() {
                Opcode::Load => loads.push(*user),
                Opcode::Store if at.index == 1 => {}
                Opcode::AddrSpaceCast | Opcode::BitCast | Opcode::GetElementPtr => pending.push(*user),
                _ if is_lifetime() => {}
                _ => return None,
            }
        }
    }
    Some(loads)
}
