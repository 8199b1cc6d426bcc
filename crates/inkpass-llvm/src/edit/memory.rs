//! Building what makes, addresses, reads and writes memory.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};

use super::builder::{Builder, Folding, UNNAMED, require_pointer};
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::operations::require_gep;
use crate::ir::{Alloca, Call, Flags, Instruction, Opcode, Type, TypeKind, Value, require_type};

unsafe extern "C" {
    fn ink_build_alloca<'ir>(
        builder: LLVMBuilderRef,
        ty: Type<'ir>,
        space: u32,
        count: Option<Value<'ir>>,
    ) -> LLVMValueRef;
    fn ink_build_gep<'ir>(
        with: Folding,
        flags: u32,
        source: Type<'ir>,
        pointer: Value<'ir>,
        indices: *const Value<'ir>,
        count: usize,
    ) -> LLVMValueRef;
    pub(super) fn ink_set_alignment(instruction: Instruction<'_>, bytes: u64);
    fn ink_set_in_alloca(alloca: Alloca<'_>, on: bool);
    fn ink_set_swift_error(alloca: Alloca<'_>, on: bool);
}

pub(super) fn require_alignment(bytes: u64) -> Result<()> {
    match bytes {
        _ if !bytes.is_power_of_two() => refuse(format!("align to {bytes} bytes"), "that is no power of two"),
        ..=0x1_0000_0000 => Ok(()),
        _ => refuse(format!("align to {bytes} bytes"), "LLVM's alignments end at 2³²"),
    }
}

fn require_integer(value: Value<'_>) -> Result<()> {
    value.ty().require(value.ty().kind() == TypeKind::Integer, "an integer type").map(drop)
}

fn accesses_memory(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Load | Opcode::Store | Opcode::AtomicRMW | Opcode::AtomicCmpXchg)
}

impl<'ir> Builder<'_, 'ir> {
    /// Room for one `ty` in the function's frame, in the address space that the data layout names.
    pub fn alloca(&mut self, ty: Type<'ir>) -> Result<Value<'ir>> {
        self.alloca_in(ty, self.module().alloca_address_space())
    }

    /// [`alloca`](Self::alloca), in this address space.
    pub fn alloca_in(&mut self, ty: Type<'ir>, address_space: u32) -> Result<Value<'ir>> {
        ty.require_sized()?;
        // SAFETY: the type is sized, and LLVM has 24 bits for an address space.
        unsafe { self.build(&[], |b| ink_build_alloca(b, ty, address_space & 0xff_ffff, None)) }
    }

    /// Room for `count` of `ty`, with this alignment in bytes, in this address space.
    pub fn alloca_with(
        &mut self,
        ty: Type<'ir>,
        count: Value<'ir>,
        alignment: u64,
        address_space: u32,
    ) -> Result<Value<'ir>> {
        ty.require_sized()?;
        require_integer(count)?;
        require_alignment(alignment)?;
        // SAFETY: all was checked above, and LLVM has 24 bits for an address space.
        unsafe {
            let room = self.build(&[count], |b| ink_build_alloca(b, ty, address_space & 0xff_ffff, Some(count)))?;
            ink_set_alignment(Instruction(room), alignment);
            Ok(room)
        }
    }

    /// A `load` with the type's natural alignment.
    pub fn load(&mut self, ty: Type<'ir>, pointer: Value<'ir>) -> Result<Value<'ir>> {
        ty.require_sized()?;
        require_pointer(pointer)?;
        // SAFETY: a sized type is loaded through a pointer.
        unsafe { self.build(&[pointer], |b| LLVMBuildLoad2(b, ty.raw(), pointer.raw(), UNNAMED)) }
    }

    /// A `store` with the type's natural alignment.
    pub fn store(&mut self, value: Value<'ir>, pointer: Value<'ir>) -> Result<Instruction<'ir>> {
        value.ty().require_sized()?;
        require_pointer(pointer)?;
        // SAFETY: a sized value is stored through a pointer.
        unsafe { self.build(&[value, pointer], |b| LLVMBuildStore(b, value.raw(), pointer.raw())) }.map(Instruction)
    }

    /// `getelementptr`.
    pub fn gep(&mut self, element: Type<'ir>, pointer: Value<'ir>, indices: &[Value<'ir>]) -> Result<Value<'ir>> {
        self.gep_with(Flags::empty(), element, pointer, indices)
    }

    /// `getelementptr inbounds`.
    pub fn gep_in_bounds(
        &mut self,
        element: Type<'ir>,
        pointer: Value<'ir>,
        indices: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        self.gep_with(Flags::IN_BOUNDS, element, pointer, indices)
    }

    /// `getelementptr` with flags. Those that do not fit it are ignored.
    pub fn gep_with(
        &mut self,
        flags: Flags,
        element: Type<'ir>,
        pointer: Value<'ir>,
        indices: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        require_gep(element, pointer, indices)?;
        // SAFETY: LLVM has approved the indices.
        unsafe {
            let make = |b| ink_build_gep(b, flags.bits(), element, pointer, indices.as_ptr(), indices.len());
            self.fold(&[indices, &[pointer]].concat(), make)
        }
    }

    /// The address `bytes` after `pointer`.
    pub fn pointer_add(&mut self, pointer: Value<'ir>, bytes: Value<'ir>) -> Result<Value<'ir>> {
        self.gep(self.module().int_type(8), pointer, &[bytes])
    }

    /// The address of one field or element of the structure or array of type `ty` that lies at `pointer`.
    pub fn field_pointer(&mut self, ty: Type<'ir>, pointer: Value<'ir>, index: u32) -> Result<Value<'ir>> {
        let number = self.module().int_type(if ty.kind() == TypeKind::Struct { 32 } else { 64 });
        self.gep_in_bounds(ty, pointer, &[number.int(0)?, number.int(index.into())?])
    }

    /// `llvm.memcpy`: copies `bytes` bytes between two places that do not overlap.
    pub fn copy_memory(&mut self, to: Value<'ir>, from: Value<'ir>, bytes: Value<'ir>) -> Result<Call<'ir>> {
        require_pointer(from)?;
        self.write_memory("llvm.memcpy", to, from, bytes)
    }

    /// `llvm.memmove`: copies `bytes` bytes between two places that may overlap.
    pub fn move_memory(&mut self, to: Value<'ir>, from: Value<'ir>, bytes: Value<'ir>) -> Result<Call<'ir>> {
        require_pointer(from)?;
        self.write_memory("llvm.memmove", to, from, bytes)
    }

    /// `llvm.memset`: writes the `i8` `byte` to `bytes` bytes.
    pub fn fill_memory(&mut self, to: Value<'ir>, byte: Value<'ir>, bytes: Value<'ir>) -> Result<Call<'ir>> {
        require_type(byte, self.module().int_type(8))?;
        self.write_memory("llvm.memset", to, byte, bytes)
    }

    fn write_memory(&mut self, name: &str, to: Value<'ir>, source: Value<'ir>, bytes: Value<'ir>) -> Result<Call<'ir>> {
        require_pointer(to)?;
        require_integer(bytes)?;
        let is_volatile = self.module().int_type(1).int(0)?;
        self.intrinsic(name, self.module().void_type(), &[to, source, bytes, is_volatile])
    }

    /// `va_arg`: the next argument, of type `ty`, from the `va_list` at `list`.
    pub fn va_arg(&mut self, ty: Type<'ir>, list: Value<'ir>) -> Result<Value<'ir>> {
        ty.require_sized()?;
        require_pointer(list)?;
        // SAFETY: a sized type is read through a pointer.
        unsafe { self.build(&[list], |b| LLVMBuildVAArg(b, list.raw(), ty.raw(), UNNAMED)) }
    }
}

impl<'ir> Editor<'ir> {
    /// Sets the alignment of an `alloca`, or of an access to memory, to a power of two, in bytes.
    pub fn set_alignment(&mut self, instruction: impl Into<Instruction<'ir>>, bytes: u32) -> Result<()> {
        let instruction = instruction.into();
        self.require_editable(instruction)?;
        if !accesses_memory(instruction) && instruction.opcode() != Opcode::Alloca {
            return refuse(format!("align `{instruction}`"), "it is no load, store or alloca");
        }
        require_alignment(bytes.into())?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction has an alignment, and this is a valid one.
        unsafe { ink_set_alignment(instruction, bytes.into()) };
        Ok(())
    }

    /// Sets or clears `volatile` on a load, store, `atomicrmw` or `cmpxchg`.
    pub fn set_volatile(&mut self, access: impl Into<Instruction<'ir>>, is_volatile: bool) -> Result<()> {
        let access = access.into();
        self.require_editable(access)?;
        if !accesses_memory(access) {
            return refuse(format!("make `{access}` volatile"), "it is no access to memory");
        }
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction accesses memory.
        unsafe { LLVMSetVolatile(access.raw(), is_volatile.into()) };
        Ok(())
    }

    /// Sets or clears `inalloca`.
    pub fn set_in_alloca(&mut self, alloca: Alloca<'ir>, on: bool) -> Result<()> {
        self.require_editable(alloca)?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction is live.
        unsafe { ink_set_in_alloca(alloca, on) };
        Ok(())
    }

    /// Sets or clears `swifterror`.
    pub fn set_swift_error(&mut self, alloca: Alloca<'ir>, on: bool) -> Result<()> {
        self.require_editable(alloca)?;
        self.record(Changes::INSTRUCTIONS);
        // SAFETY: the instruction is live.
        unsafe { ink_set_swift_error(alloca, on) };
        Ok(())
    }
}
