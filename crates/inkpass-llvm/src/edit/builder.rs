//! Inserting instructions.

use std::ffi::c_char;
use std::ptr::null_mut;

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMInstructionSetDebugLoc};
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMMetadataRef, LLVMTypeRef, LLVMValueRef};

use super::{Changes, EditError, Editor, Result, refuse, require_type};
use crate::ir::{
    AtomicOrdering, Block, Call, Flags, FloatPredicate, Function, Instruction, IntPredicate, Module, Opcode, Type,
    TypeKind, Value,
};

unsafe extern "C" {
    safe fn ink_cast_is_valid<'ir>(opcode: LLVMOpcode, from: Type<'ir>, to: Type<'ir>) -> bool;
    fn ink_build_alloca(builder: LLVMBuilderRef, ty: Type<'_>, address_space: u32) -> LLVMValueRef;
    fn ink_gep_is_valid<'ir>(element: Type<'ir>, indices: *const Value<'ir>, count: usize) -> bool;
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
    editor: &'e mut Editor<'ir>,
    before: Instruction<'ir>,
    location: LLVMMetadataRef,
    /// Whether to go before the anchor's debug records too, which may come to use what is built.
    ahead_of_records: bool,
}

impl<'ir> Editor<'ir> {
    pub(super) fn builder(
        &mut self,
        before: Instruction<'ir>,
        located_as: Instruction<'ir>,
    ) -> Result<Builder<'_, 'ir>> {
        self.require_editable(before)?;
        if before.opcode() == Opcode::Phi || before.is_pad() {
            return refuse(format!("insert before `{before}`"), "phis and exception pads come first in their block");
        }
        Ok(Builder { editor: self, before, location: located_as.raw_location(), ahead_of_records: false })
    }

    /// The debug location for code that belongs to no source line. Null if `function` has no debug information.
    pub(super) fn no_line(&self, function: Function<'ir>) -> LLVMMetadataRef {
        function.subprogram().map_or(null_mut(), |scope| {
            // SAFETY: a subprogram is a scope.
            unsafe { LLVMDIBuilderCreateDebugLocation(self.module.context(), 0, 0, scope.raw(), null_mut()) }
        })
    }

    fn first_place(block: Block<'ir>) -> Result<Instruction<'ir>> {
        block
            .first_insertion_point()
            .map_or_else(|| refuse(format!("insert into `{block:?}`"), "it can hold no code"), Ok)
    }

    /// A builder just before `anchor`.
    pub fn before(&mut self, anchor: impl Into<Instruction<'ir>>) -> Result<Builder<'_, 'ir>> {
        let anchor = anchor.into();
        self.builder(anchor, anchor)
    }

    /// A builder just after `anchor`, or after all the phis if it is one.
    ///
    /// It builds ahead of any debug records there, so that they may describe its values. If `anchor` has
    /// no debug location, that of the following instruction is used.
    pub fn after(&mut self, anchor: impl Into<Instruction<'ir>>) -> Result<Builder<'_, 'ir>> {
        let anchor = anchor.into();
        self.require_editable(anchor)?;
        let next = match anchor.next() {
            _ if anchor.opcode() == Opcode::Phi => Self::first_place(anchor.block())?,
            Some(next) => next,
            None => return refuse(format!("insert after `{anchor}`"), "it ends its block"),
        };
        let located_as = if anchor.raw_location().is_null() { next } else { anchor };
        Ok(Builder { ahead_of_records: true, ..self.builder(next, located_as)? })
    }

    /// A builder at the top of `block`, after its phis and exception pad.
    pub fn at_start(&mut self, block: Block<'ir>) -> Result<Builder<'_, 'ir>> {
        self.before(Self::first_place(block)?)
    }

    /// A builder just before the terminator of `block`.
    pub fn at_end(&mut self, block: Block<'ir>) -> Result<Builder<'_, 'ir>> {
        self.before(Self::terminator_of(block)?)
    }

    /// A builder at the top of `function`, where `alloca`s belong. What it builds has no source line.
    pub fn at_entry(&mut self, function: Function<'ir>) -> Result<Builder<'_, 'ir>> {
        let Some(entry) = function.entry() else {
            return refuse(format!("insert into `{}`", function.name()), "it is only declared");
        };
        Ok(Builder { location: null_mut(), ahead_of_records: true, ..self.at_start(entry)? })
    }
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

    /// Checks that `operands` may be used here, and hands `make` an LLVM builder that is in place.
    ///
    /// # Safety
    /// `make` returns a value of this run.
    pub(super) unsafe fn build(
        &mut self,
        operands: &[Value<'ir>],
        make: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef,
    ) -> Result<Value<'ir>> {
        self.editor.require_live(self.before)?;
        let function = self.before.function();
        operands.iter().try_for_each(|&operand| self.editor.require_usable(operand, function))?;
        self.editor.record_operands(operands.iter().copied());
        let builder = self.editor.raw_builder();
        // SAFETY: the anchor is live.
        unsafe {
            if self.ahead_of_records {
                LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, self.before.raw());
            } else {
                LLVMPositionBuilderBefore(builder, self.before.raw());
            }
            LLVMSetCurrentDebugLocation2(builder, self.location);
            Ok(Value::new(make(builder)))
        }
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
        use Opcode::*;
        let ty = left.ty();
        match opcode {
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                ty.require(ty.scalar().kind() == TypeKind::Integer, "an integer type")?
            }
            FAdd | FSub | FMul | FDiv | FRem => {
                ty.require(ty.scalar().kind() == TypeKind::Float, "a floating-point type")?
            }
            _ => return refuse(format!("build {opcode:?}"), "it is no binary operation"),
        };
        require_type(right, ty)?;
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
        if !ink_cast_is_valid(opcode.into(), value.ty(), to) {
            return refuse(format!("cast `{}` to `{to}`", value.ty()), format!("{opcode:?} does not do that"));
        }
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
        element.require_sized()?;
        require_pointer(pointer)?;
        require_indices(element, indices)?;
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
        arguments.iter().try_for_each(|&argument| self.editor.require_usable(argument, self.before.function()))?;
        let callee = self.editor.declare(name, signature)?;
        self.call(callee, arguments)
    }
}

pub(super) fn require_pointer(value: Value<'_>) -> Result<()> {
    value.ty().require(value.ty().kind() == TypeKind::Pointer, "a pointer").map(drop)
}

pub(super) fn require_arguments<'ir>(signature: Type<'ir>, arguments: &[Value<'ir>]) -> Result<()> {
    let parameters = signature.require(signature.kind() == TypeKind::Function, "a function type")?.members();
    if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !signature.is_variadic()) {
        return refuse(format!("call a `{signature}`"), format!("{} arguments were given", arguments.len()));
    }
    arguments.iter().zip(parameters).try_for_each(|(&argument, wanted)| require_type(argument, wanted))
}

pub(super) fn require_indices<'ir>(element: Type<'ir>, indices: &[Value<'ir>]) -> Result<()> {
    for index in indices {
        index.ty().require(index.ty().kind() == TypeKind::Integer, "an integer index")?;
    }
    // SAFETY: the indices are passed with their count.
    if !unsafe { ink_gep_is_valid(element, indices.as_ptr(), indices.len()) } {
        return refuse(format!("index `{element}` by {indices:?}"), "the indices do not lead to an element");
    }
    Ok(())
}
