//! Traps before a load, store or atomic access outside an object of known size.
//!
//! The offset and the size come from scalar evolution, which also proves many accesses inside. The check compares
//! those, and never the pointer: once outside its object an `inbounds` pointer is poison, and so would the check be.
//! An object that is only declared, or that the linker may replace, has no known size.

use inkpass::analysis::{ScalarEvolution, Scev};
use inkpass::ir::{Instruction, IntPredicate, Kind, Type, Value};
use inkpass::{FunctionCx, Registry, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("bounds-check", "Trap before an access outside its object", |_| Ok(bounds_check))
}

fn bounds_check(f: &mut FunctionCx) -> Result<()> {
    let evolution = f.analysis::<ScalarEvolution>();
    let (mut accesses, mut requests) = (Vec::new(), Vec::new());
    for access in f.function().instructions() {
        let Some((pointer, ty)) = accessed(access) else { continue };
        let Some(bytes) = f.module().store_size_of(ty) else { continue };
        let Some((offset, limit)) = offset_and_limit(evolution, pointer, bytes) else { continue };
        if evolution.proves_at(IntPredicate::ULT, &offset, &limit, access) {
            f.count("accesses proved inside", 1);
        } else if evolution.can_expand(&offset, access) && evolution.can_expand(&limit, access) {
            accesses.push(access);
            requests.extend([(offset, access), (limit, access)]);
        }
    }

    let (void, editor) = (f.module().void_type(), f.edit());
    let values = editor.expand_all(&requests)?;
    // Last first, so that each split moves only the code up to the next check.
    for (&access, pair) in accesses.iter().zip(values.chunks(2)).rev() {
        let is_outside = editor.before(access)?.compare(IntPredicate::UGE, pair[0], pair[1])?;
        let trap = editor.insert_if_then_unreachable(is_outside, access)?;
        editor.at_end(trap)?.intrinsic("llvm.trap", void, &[])?;
    }
    f.count("accesses checked", accesses.len());
    Ok(())
}

/// Where an instruction reads or writes, and what. A volatile one may mean memory that is no object's.
fn accessed(instruction: Instruction<'_>) -> Option<(Value<'_>, Type<'_>)> {
    match instruction.kind() {
        Kind::Load(load) if !load.is_volatile() => Some((load.pointer(), load.ty())),
        Kind::Store(store) if !store.is_volatile() => Some((store.pointer(), store.value().ty())),
        Kind::AtomicUpdate(update) if !update.is_volatile() => Some((update.pointer(), update.ty())),
        Kind::CompareExchange(swap) if !swap.is_volatile() => Some((swap.pointer(), swap.desired().ty())),
        _ => None,
    }
}

/// The offset of `pointer` in its object, and the first offset at which `bytes` no longer fit.
///
/// Read as unsigned, an offset before the object is beyond that too.
fn offset_and_limit<'ir>(
    evolution: &ScalarEvolution<'ir>,
    pointer: Value<'ir>,
    bytes: u64,
) -> Option<(Scev<'ir>, Scev<'ir>)> {
    let (size, offset) = evolution.size_and_offset(pointer)?;
    let tail = evolution.constant(size.ty(), bytes.checked_sub(1)? as i64)?;
    // The maximum keeps the limit at 0 for an object that is too small.
    Some((offset, evolution.sub(&evolution.umax(&size, &tail)?, &tail)?))
}
