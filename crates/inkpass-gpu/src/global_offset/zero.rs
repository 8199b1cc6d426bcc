//! The originals, where the offset is zero.

use inkpass::edit::{Editor, Variable};
use inkpass::ir::{Call, Function, Instruction, Linkage, Opcode, Tail, TypeKind, Value};
use inkpass::{Error, Result};
use rustc_hash::FxHashMap;

use super::reads::{Read, offset_type};
use crate::target::Target;

pub(super) fn reads<'ir>(editor: &mut Editor<'ir>, target: &dyn Target, calls: &[(Call<'ir>, Read)]) -> Result<()> {
    let private = target.address_spaces().private;
    // One global for the module, or where the private address space has none, one array in each frame.
    let mut zeros: FxHashMap<Option<Function<'ir>>, Value<'ir>> = FxHashMap::default();
    for &(call, read) in calls {
        if read != Read::Pointer {
            editor.replace(call, call.ty().zero()?)?;
            continue;
        }
        fold_loads(editor, call.into())?;
        if !call.is_used() {
            editor.erase(call)?;
            continue;
        }
        let frame = (private != 0).then(|| call.function());
        let pointer = match (zeros.get(&frame), frame) {
            (Some(&pointer), _) => pointer,
            (None, Some(function)) => zeros_in_frame(editor, function, private)?,
            (None, None) => zeros_in_global(editor)?,
        };
        zeros.insert(frame, pointer);
        editor.replace(call, pointer)?;
    }
    Ok(())
}

/// Turns each load through `pointer`, or through an address computed from it alone, into zero.
fn fold_loads<'ir>(editor: &mut Editor<'ir>, pointer: Instruction<'ir>) -> Result<()> {
    let mut addresses = vec![pointer];
    let mut next = 0;
    while let Some(&address) = addresses.get(next) {
        next += 1;
        for user in address.users() {
            match user.opcode() {
                Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast => addresses.push(user),
                Opcode::Load if user.is_simple_access() && user.ty().kind() != TypeKind::Other => {
                    editor.replace(user, user.ty().zero()?)?;
                }
                _ => {}
            }
        }
    }
    for &address in addresses[1..].iter().rev().filter(|address| !address.is_used()) {
        editor.erase(address)?;
    }
    Ok(())
}

fn zeros_in_global<'ir>(editor: &mut Editor<'ir>) -> Result<Value<'ir>> {
    let module = editor.module();
    let mut variable = Variable::defined(offset_type(module)?.zero()?);
    (variable.linkage, variable.is_constant, variable.alignment) = (Linkage::Internal, true, Some(4));
    Ok(editor.add_variable(module.free_name("__global_offset_zeros"), &variable)?.into())
}

fn zeros_in_frame<'ir>(editor: &mut Editor<'ir>, function: Function<'ir>, private: u32) -> Result<Value<'ir>> {
    // `tail` promises that the callee leaves this frame alone, and any callee may now be handed the zeros.
    for call in function.calls() {
        match call.tail() {
            Tail::Tail => editor.set_tail(call, Tail::None)?,
            Tail::Must => {
                let message = format!(
                    "`{}` keeps the zero offset in its frame, which a `musttail` call gives up",
                    function.name()
                );
                return Err(Error::new(message).at(call).help("drop the `musttail`"));
            }
            Tail::None | Tail::Never => {}
        }
    }
    let ty = offset_type(editor.module())?;
    let mut at = editor.at_entry(function)?;
    let zeros = at.alloca_in(ty, private)?;
    at.store(ty.zero()?, zeros)?;
    Ok(zeros)
}
