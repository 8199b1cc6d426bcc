//! Inserting instructions.

use std::ffi::c_char;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMMetadataRef, LLVMTypeRef, LLVMValueRef};

use super::calls::{require_callable, require_intrinsic_arguments};
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::operations::{require_binary, require_cast, require_gep};
use crate::ir::{
    AtomicOrdering, Call, Flags, FloatPredicate, Function, Instruction, IntPredicate, Module, Opcode, Type, TypeKind,
    Value, require_type,
};

unsafe extern "C" {
    fn ink_build_alloca(builder: LLVMBuilderRef, ty: Type<'_>, address_space: u32) -> LLVMValueRef;
}

type BuildGep = unsafe extern "C" fn(
    LLVMBuilderRef,
    LLVMTypeRef,
    LLVMValueRef,
    *mut LLVMValueRef,
    u32,
    *const c_char,
) -> LLVMValueRef;

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at one place, in the order that they are built.
///
/// Each gets the debug location of the instruction that the builder was placed at. Operations on
/// constants fold, so most methods return a [`Value`].
pub struct Builder<'e, 'ir> {
    pub(super) editor: &'e mut Editor<'ir>,
    pub(super) before: Instruction<'ir>,
    pub(super) location: LLVMMetadataRef,
    /// Whether to go before the anchor's debug records too, which may come to use what is built.
    pub(super) ahead_of_records: bool,
    /// Whether the place that was asked for lies after the anchor, a call that nothing may follow.
    pub(super) is_ahead_of_final_call: bool,
}

impl<'ir> Builder<'_, 'ir> {
    /// The module, for making types.
    pub fn module(&self) -> Module<'ir> {
        self.editor.module
    }

    /// The editor, for declaring a function or annotating what was just built.
    pub fn edit(&mut self) -> &mut Editor<'ir> {
        self.editor
    }

    /// Gives what is built from now on the debug location of `source`, which is in the same function.
    pub fn locate_as(&mut self, source: impl Into<Instruction<'ir>>) -> Result<()> {
        let source = source.into();
        self.editor.require_usable(source.into(), self.before.function())?;
        self.location = source.raw_location();
        Ok(())
    }

    fn require_operands(&self, operands: &[Value<'ir>]) -> Result<()> {
        self.editor.require_live(self.before)?;
        let function = self.before.function();
        for &operand in operands {
            self.editor.require_operand(operand, function)?;
            if self.is_ahead_of_final_call && operand == *self.before {
                return refuse(format!("use `{operand}`"), "only a `ret` may follow it");
            }
        }
        Ok(())
    }

    /// Checks that `operands` may be used here, and hands `make` an LLVM builder that is in place.
    ///
    /// # Safety
    /// `make` returns a value of this run.
    pub(super) unsafe fn build(
        &mut self,
        operands: &[Value<'ir>],
        make: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef,
    ) -> Result<Value<'ir>> {
        self.require_operands(operands)?;
        self.editor.record_operands(operands.iter().copied());
        let builder = self.editor.raw_builder();
        // SAFETY: the anchor is live.
        let built = unsafe {
            if self.ahead_of_records {
                LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, self.before.raw());
            } else {
                LLVMPositionBuilderBefore(builder, self.before.raw());
            }
            LLVMSetCurrentDebugLocation2(builder, self.location);
            Value::new(make(builder))
        };
        self.editor.note_placed(built, self.before.function());
        Ok(built)
    }

    /// An arithmetic or bitwise operation on two values of one type.
    pub fn binary(&mut self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
        self.binary_with(opcode, Flags::empty(), left, right)
    }

    /// [`binary`](Self::binary) with flags. Those that do not fit the opcode are ignored.
    pub fn binary_with(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        left: Value<'ir>,
        right: Value<'ir>,
    ) -> Result<Value<'ir>> {
        require_binary(opcode, left, right)?;
        // SAFETY: the operands fit the opcode.
        let result = unsafe {
            self.build(&[left, right], |b| LLVMBuildBinOp(b, opcode.into(), left.raw(), right.raw(), UNNAMED))
        }?;
        if let Some(instruction) = result.as_instruction().filter(|_| !flags.is_empty()) {
            self.editor.set_flags(instruction, flags)?;
        }
        Ok(result)
    }

    /// `icmp` on two integers or pointers of one type.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value<'ir>, right: Value<'ir>) -> Result<Value<'ir>> {
        let ty = left.ty();
        ty.require(matches!(ty.scalar().kind(), TypeKind::Integer | TypeKind::Pointer), "an integer or pointer type")?;
        require_type(right, ty)?;
        // SAFETY: the operands can be compared.
        unsafe { self.build(&[left, right], |b| LLVMBuildICmp(b, predicate.into(), left.raw(), right.raw(), UNNAMED)) }
    }

    /// `fcmp` on two floating-point values of one type.
    pub fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: Value<'ir>,
        right: Value<'ir>,
    ) -> Result<Value<'ir>> {
        let ty = left.ty();
        require_type(right, ty.require(ty.scalar().kind() == TypeKind::Float, "a floating-point type")?)?;
        // SAFETY: the operands can be compared.
        unsafe { self.build(&[left, right], |b| LLVMBuildFCmp(b, predicate.into(), left.raw(), right.raw(), UNNAMED)) }
    }

    /// `select` on an `i1`.
    pub fn select(&mut self, condition: Value<'ir>, then: Value<'ir>, otherwise: Value<'ir>) -> Result<Value<'ir>> {
        require_type(condition, self.module().int_type(1))?;
        require_type(otherwise, then.ty().require_sized()?)?;
        let make = |b| {
            // SAFETY: the operands have the types that `select` needs.
            unsafe { LLVMBuildSelect(b, condition.raw(), then.raw(), otherwise.raw(), UNNAMED) }
        };
        // SAFETY: `make` returns the select.
        unsafe { self.build(&[condition, then, otherwise], make) }
    }

    /// A cast such as `zext` or `addrspacecast`. A value that has the type already is returned as it is.
    pub fn cast(&mut self, opcode: Opcode, value: Value<'ir>, to: Type<'ir>) -> Result<Value<'ir>> {
        if value.ty() == to {
            return Ok(value);
        }
        require_cast(opcode, value.ty(), to)?;
        // SAFETY: LLVM has approved the cast.
        unsafe { self.build(&[value], |b| LLVMBuildCast(b, opcode.into(), value.raw(), to.raw(), UNNAMED)) }
    }

    /// `freeze`.
    pub fn freeze(&mut self, value: Value<'ir>) -> Result<Value<'ir>> {
        value.ty().require_sized()?;
        // SAFETY: the operand is an ordinary value.
        unsafe { self.build(&[value], |b| LLVMBuildFreeze(b, value.raw(), UNNAMED)) }
    }

    /// Room for one `ty` in the function's frame, in the address space that the data layout names.
    pub fn alloca(&mut self, ty: Type<'ir>) -> Result<Value<'ir>> {
        ty.require_sized()?;
        // SAFETY: the type is sized.
        unsafe { self.build(&[], |b| LLVMBuildAlloca(b, ty.raw(), UNNAMED)) }
    }

    /// [`alloca`](Self::alloca), in this address space.
    pub fn alloca_in(&mut self, ty: Type<'ir>, address_space: u32) -> Result<Value<'ir>> {
        ty.require_sized()?;
        // SAFETY: the type is sized, and LLVM has 24 bits for an address space.
        unsafe { self.build(&[], |b| ink_build_alloca(b, ty, address_space & 0xff_ffff)) }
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
        self.address(LLVMBuildGEP2, element, pointer, indices)
    }

    /// `getelementptr inbounds`.
    pub fn gep_in_bounds(
        &mut self,
        element: Type<'ir>,
        pointer: Value<'ir>,
        indices: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        self.address(LLVMBuildInBoundsGEP2, element, pointer, indices)
    }

    fn address(
        &mut self,
        make: BuildGep,
        element: Type<'ir>,
        pointer: Value<'ir>,
        indices: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        require_gep(element, pointer, indices)?;
        let (list, count) = (indices.as_ptr().cast_mut().cast(), indices.len() as u32);
        // SAFETY: LLVM has approved the indices.
        unsafe {
            self.build(&[indices, &[pointer]].concat(), |b| make(b, element.raw(), pointer.raw(), list, count, UNNAMED))
        }
    }

    /// `fence` in the synchronization scope `scope`; `""` is the whole system.
    pub fn fence(&mut self, ordering: AtomicOrdering, scope: &str) -> Result<Instruction<'ir>> {
        if matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered | AtomicOrdering::Monotonic) {
            return refuse(format!("build a {ordering:?} fence"), "a fence must acquire or release");
        }
        // SAFETY: the scope is passed with its length.
        unsafe {
            let scope = LLVMGetSyncScopeID(self.module().context(), scope.as_ptr().cast(), scope.len());
            self.build(&[], |b| LLVMBuildFenceSyncScope(b, ordering.into(), scope, UNNAMED)).map(Instruction)
        }
    }

    /// A call of `callee`, with its calling convention.
    pub fn call(&mut self, callee: Function<'ir>, arguments: &[Value<'ir>]) -> Result<Call<'ir>> {
        let call = self.call_pointer(callee.signature(), callee.into(), arguments)?;
        // SAFETY: the value is a call.
        unsafe { LLVMSetInstructionCallConv(call.raw(), callee.calling_convention()) };
        Ok(call)
    }

    /// A call, with C's calling convention, through a pointer to a function of type `signature`.
    pub fn call_pointer(
        &mut self,
        signature: Type<'ir>,
        callee: Value<'ir>,
        arguments: &[Value<'ir>],
    ) -> Result<Call<'ir>> {
        require_pointer(callee)?;
        require_arguments(signature, arguments)?;
        require_callable(callee, signature, arguments)?;
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let operands = [arguments, &[callee]].concat();
        // SAFETY: the arguments fit the signature.
        let call = unsafe {
            self.build(&operands, |b| LLVMBuildCall2(b, signature.raw(), callee.raw(), list, count, UNNAMED))
        }?;
        self.editor.record(Changes::CALLS);
        if self.location.is_null() {
            // SAFETY: the location is null or this function's. The verifier wants one on calls where there can be one.
            unsafe { LLVMInstructionSetDebugLoc(call.raw(), self.editor.no_line(self.before.function())) };
        }
        Ok(Call(Instruction(call)))
    }

    /// A call of an intrinsic, named without type suffixes (`llvm.smax`): they follow from the types.
    pub fn intrinsic(&mut self, name: &str, result: Type<'ir>, arguments: &[Value<'ir>]) -> Result<Call<'ir>> {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = result.function(&parameters);
        if !name.starts_with("llvm.") {
            return Err(EditError::UnknownIntrinsic { name: name.to_owned(), signature: signature.to_string() });
        }
        // All is checked first, as a refusal must not leave a declaration behind.
        self.require_operands(arguments)?;
        require_intrinsic_arguments(name, signature, arguments)?;
        let callee = self.editor.declare(name, signature)?;
        self.call(callee, arguments)
    }
}

pub(super) fn require_pointer(value: Value<'_>) -> Result<()> {
    value.ty().require(value.ty().kind() == TypeKind::Pointer, "a pointer").map(drop)
}

pub(super) fn require_arguments<'ir>(signature: Type<'ir>, arguments: &[Value<'ir>]) -> Result<()> {
    let parameters = signature.require_signature()?.members();
    if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !signature.is_variadic()) {
        return refuse(format!("call a `{signature}`"), format!("{} arguments were given", arguments.len()));
    }
    arguments.iter().zip(parameters).try_for_each(|(&argument, wanted)| require_type(argument, wanted))
}
