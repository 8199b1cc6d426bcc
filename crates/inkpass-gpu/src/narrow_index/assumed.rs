//! What `assume-fit` takes the user's word for.

use inkpass::ir::{Instruction, Opcode, Value};
use rustc_hash::FxHashSet;

use super::operation::Operation;

/// The i64 indices of each `getelementptr` in `code`, and the i64 values that they are computed from.
pub(super) fn index_sources<'ir>(code: &[Instruction<'ir>]) -> FxHashSet<Value<'ir>> {
    let addresses = code.iter().filter(|instruction| instruction.opcode() == Opcode::GetElementPtr);
    let mut pending: Vec<_> = addresses.flat_map(|address| address.operands().skip(1)).collect();
    let mut sources = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if value.ty().int_bits() != Some(64) || value.is_constant() || !sources.insert(value) {
            continue;
        }
        let Some(instruction) = value.as_instruction() else { continue };
        if let Some(operation) = Operation::of_wide(instruction).filter(|&it| !works_on_high_bits(it, instruction)) {
            pending.extend(operation.inputs(instruction));
        }
    }
    sources
}

/// Whether a constant shows that the other operand is not meant to fit.
///
/// LLVM writes a program's casts through `int` as `ashr (shl x, 32), 32` and `and x, 0xffffffff`. The
/// user has promised nothing about those `shl` and `x`.
fn works_on_high_bits(operation: Operation, instruction: Instruction<'_>) -> bool {
    let is_shift = matches!(operation, Operation::Binary(Opcode::Shl | Opcode::LShr | Opcode::AShr));
    let is_long_shift = is_shift && instruction.operand(1).and_then(Value::as_u64).is_some_and(|amount| amount >= 32);
    let mut constants = operation.inputs(instruction).filter_map(Value::as_i64);
    is_long_shift || constants.any(|constant| i32::try_from(constant).is_err())
}
