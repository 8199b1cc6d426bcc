//! `gpu-order-atomics`: spells out the orders and scopes that NVIDIA's back end drops.
//!
//! LLVM 22 compiles most `atomicrmw`s to a relaxed `atom` for the device, whatever they say, and gives up on an ordered
//! load or store before sm_70. So the order becomes fences round the access, as in PTX's own mapping of C++.

use inkpass::edit::{Editor, Terminator};
use inkpass::ir::AtomicOrdering::{Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
use inkpass::ir::{Atomic, AtomicOperation, Instruction, Opcode, Value};
use inkpass::{ModuleCx, Result};

use crate::address_spaces::SHARED;
use crate::gpu::{Vendor, capability};

/// The first generation with ordered accesses, and the first with scoped ones.
const ORDERS: u32 = 70;
const SCOPES: u32 = 60;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    for function in m.module().definitions().filter(|_| vendor == Vendor::Nvidia) {
        let generation = capability(&function.attributes().string("target-cpu").unwrap_or_default());
        for access in function.instructions() {
            let is_plain_access = matches!(access.opcode(), Opcode::Load | Opcode::Store);
            let is_dropped = access.opcode() == Opcode::AtomicRMW || (is_plain_access && generation < ORDERS);
            let Some(atomic) = access.atomic().filter(|_| is_dropped) else { continue };
            add_fences(m.edit(), access, &atomic)?;
            if let Some(operation) = atomic.operation.filter(|_| atomic.scope.is_empty() && generation >= SCOPES) {
                widen_to_system(m.edit(), access, operation)?;
            }
        }
    }
    Ok(())
}

fn add_fences<'ir>(editor: &mut Editor<'ir>, access: Instruction<'ir>, atomic: &Atomic) -> Result<()> {
    let (before, after) = match (atomic.ordering, access.opcode()) {
        (SequentiallyConsistent, opcode) => (Some(SequentiallyConsistent), opcode != Opcode::Store),
        (AcquireRelease, _) => (Some(Release), true),
        (Release, _) => (Some(Release), false),
        (Acquire, _) => (None, true),
        _ => return Ok(()),
    };
    if atomic.scope != "singlethread" {
        if let Some(ordering) = before {
            editor.before(access)?.fence(ordering, &atomic.scope)?;
        }
        if after {
            editor.after(access)?.fence(Acquire, &atomic.scope)?;
        }
    }
    Ok(editor.set_ordering(access, Monotonic)?)
}

/// Makes an update atomic with respect to the host and other GPUs too.
fn widen_to_system<'ir>(editor: &mut Editor<'ir>, update: Instruction<'ir>, operation: AtomicOperation) -> Result<()> {
    use AtomicOperation::*;
    let [pointer, mut value] = *update.operands().as_slice() else { return Ok(()) };
    let (module, ty) = (editor.module(), value.ty());
    let Some(size @ (4 | 8)) = module.size_of(ty).filter(|_| ty.length().is_none()) else { return Ok(()) };
    if pointer.ty().address_space() == Some(SHARED) || ty.address_space().is_some() {
        return Ok(());
    }
    let name = match operation {
        Add | Sub => "add.gen.i",
        FAdd => "add.gen.f",
        Exchange => "exch.gen.i",
        And => "and.gen.i",
        Or => "or.gen.i",
        Xor => "xor.gen.i",
        SMin => "min.gen.i",
        SMax => "max.gen.i",
        UMin => return retry_until_swapped(editor, update, "llvm.umin", [pointer, value]),
        UMax => return retry_until_swapped(editor, update, "llvm.umax", [pointer, value]),
        // The back end makes a loop of `cmpxchg` of the others, which keeps its scope.
        _ => return Ok(()),
    };
    let mut at = editor.before(update)?;
    match operation {
        Sub => value = at.binary(Opcode::Sub, ty.zero()?, value)?,
        Exchange => value = at.cast(Opcode::BitCast, value, module.int_type(8 * size as u32))?,
        _ => {}
    }
    let pointer = at.cast(Opcode::AddrSpaceCast, pointer, module.pointer_type(0))?;
    let old = at.intrinsic(&format!("llvm.nvvm.atomic.{name}.sys"), value.ty(), &[pointer, value])?;
    let old = at.cast(Opcode::BitCast, old.into(), ty)?;
    Ok(editor.replace(update, old)?)
}

fn retry_until_swapped<'ir>(
    editor: &mut Editor<'ir>,
    update: Instruction<'ir>,
    intrinsic: &str,
    [pointer, value]: [Value<'ir>; 2],
) -> Result<()> {
    let attempt = editor.split_block(update, "")?;
    let done = editor.split_block(update, "")?;
    let mut at = editor.at_end(attempt)?;
    let old = at.atomic_load(value.ty(), pointer, Monotonic, "")?;
    let new = at.intrinsic(intrinsic, value.ty(), &[old, value])?;
    let (_, is_swapped) = at.compare_exchange(pointer, old, new.into(), (Monotonic, Monotonic), "")?;
    editor.set_terminator(attempt, Terminator::Branch(is_swapped, done, attempt))?;
    Ok(editor.replace(update, old)?)
}
