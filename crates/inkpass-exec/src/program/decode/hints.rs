//! The numbers that a function compares with, for the search to try as inputs.

use inkpass_llvm::ir::{Opcode, Value};

use super::{Body, number_in};

impl<'ir> Body<'_, 'ir> {
    /// Notes that `constant` is worth trying for the input that `value` comes from.
    pub(super) fn hint(&mut self, mut value: Value<'ir>, constant: Value<'ir>) {
        let Some(mut number) = number_in(constant) else { return };
        for _ in 0..4 {
            let Some(instruction) = value.as_instruction() else { break };
            let second = instruction.operand(1).and_then(number_in);
            number = match (instruction.opcode(), second) {
                (Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::Freeze, _) => number,
                (Opcode::And, Some(bits)) if number == 0 => bits,
                (Opcode::And, Some(_)) => number,
                (Opcode::Add, Some(added)) => number.wrapping_sub(added),
                (Opcode::Xor, Some(flipped)) => number ^ flipped,
                (Opcode::Mul, Some(factor)) if factor % 2 == 1 => number.wrapping_mul(inverse(factor)),
                (Opcode::LShr | Opcode::AShr, Some(amount @ ..128)) => number << amount,
                _ => break,
            };
            value = instruction.operand(0).unwrap_or(value);
        }
        if let Ok(register) = self.operand(value) {
            self.code.hints.push((register, number));
        }
    }
}

/// What `odd` must be multiplied by to give 1. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(guess))))
}
