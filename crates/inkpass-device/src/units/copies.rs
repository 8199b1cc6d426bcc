//! Which internal variables no kernel could tell from a copy.

use inkpass::ir::{AddressSignificance, Global, Opcode, Use, Value};
use rustc_hash::FxHashSet;

use crate::address_spaces::SHARED;

pub(super) fn may_copy_variable(variable: Global<'_>) -> bool {
    if variable.ty().address_space() == Some(SHARED) {
        // It lasts for one launch.
        return true;
    }
    if variable.is_externally_initialized() {
        return false;
    }
    // No source can take the address of what has no name.
    let is_anonymous =
        variable.address_significance() != AddressSignificance::Significant || variable.name_bytes().is_empty();
    (variable.is_read_only() && is_anonymous) || is_only_read(variable.into())
}

/// Whether nothing writes through `address`, or keeps it where another kernel might find it.
fn is_only_read(address: Value<'_>) -> bool {
    let (mut pending, mut seen) = (vec![address], FxHashSet::default());
    while let Some(address) = pending.pop() {
        for at in address.uses() {
            let Some(derived) = addresses_from(at) else { return false };
            pending.extend(derived.into_iter().filter(|&it| seen.insert(it)));
        }
    }
    true
}

/// The addresses that a use makes of one. None if it does more than that, or than read through it.
fn addresses_from(at: Use<'_>) -> Option<Vec<Value<'_>>> {
    let Some(instruction) = at.user.as_instruction() else {
        let is_expression = at.user.as_global().is_none() && at.user.ty().address_space().is_some();
        return is_expression.then(|| vec![at.user]);
    };
    match instruction.opcode() {
        Opcode::Load if instruction.is_simple_access() => Some(Vec::new()),
        Opcode::ICmp => Some(Vec::new()),
        Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select => Some(vec![at.user]),
        Opcode::Return if !instruction.function().is_address_taken() => {
            Some(instruction.function().call_sites().map(Value::from).collect())
        }
        Opcode::Call => {
            let callee = at.user.as_call()?.callee()?;
            match callee.intrinsic() {
                Some("llvm.memcpy" | "llvm.memmove") if at.index == 1 => Some(Vec::new()),
                _ if callee.is_declaration() => None,
                _ => Some(vec![callee.parameters().nth(at.index)?]),
            }
        }
        _ => None,
    }
}
