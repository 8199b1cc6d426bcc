//! `va_start`, as the x86-64 System V ABI has it.

use super::machine::Machine;
use super::memory::{Fill, Home};
use super::page::Byte;
use crate::program::aliasing::Tag;
use crate::value::{Lane, Result, Scalar, not_modelled};

/// The offsets by which a `va_list` says that no integer register, and no floating-point one, is left.
const REGISTERS_USED: [u128; 2] = [48, 176];

impl<'p> Machine<'p, '_> {
    /// Sets up the `va_list` at `list` as if every argument after the fixed ones had come on the stack.
    pub(super) fn start_list(&mut self, list: Scalar, tag: &'p Tag) -> Result<()> {
        let extra = self.frame.extra_arguments.clone().filter(|_| self.frame.code.has_system_v_lists);
        let extra = extra.ok_or_else(|| not_modelled("this use of `va_start`"))?;
        let (object, start) = self.place(list, 24, 8)?;
        let area = self.trace.memory.allocate(Home::Stack, 8 * extra.len() as u64, 16, Fill::Byte(Byte::UNDEF))?;
        for ((lane, value), slot) in extra.into_iter().zip(0..) {
            self.write_scalar((area, 8 * slot), lane, value, tag)?;
        }
        let pointer = Scalar { object: area, ..Scalar::of(self.trace.memory.object(area).base.into()) };
        self.write_scalar((object, start), Lane::Int(32), Scalar::of(REGISTERS_USED[0]), tag)?;
        self.write_scalar((object, start + 4), Lane::Int(32), Scalar::of(REGISTERS_USED[1]), tag)?;
        self.write_scalar((object, start + 8), Lane::Pointer(64), pointer, tag)?;
        self.write_scalar((object, start + 16), Lane::Pointer(64), pointer, tag)
    }
}
