//! Building calls, and inline assembly to call.

use inkwell::llvm_sys::LLVMInlineAsmDialect::{LLVMInlineAsmDialectATT, LLVMInlineAsmDialectIntel};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMOperandBundleRef, LLVMValueRef};

use super::builder::{Builder, UNNAMED, require_arguments, require_pointer};
use super::calls::{require_bundles, require_callable, require_intrinsic_arguments};
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::{self, Sink, Str};
use crate::ir::{AsmOptions, Block, Bundle, Call, Function, Instruction, Module, Opcode, Type, Value};

unsafe extern "C" {
    fn ink_assembly_is_valid(signature: Type<'_>, constraints: Str<'_>, cause: Sink<'_>) -> bool;
}

/// LLVM reads the first operand of these without looking whether there is one.
const BUNDLES_OF_ONE: [&str; 5] = ["funclet", "convergencectrl", "preallocated", "cfguardtarget", "kcfi"];

/// What a `call`, `invoke` or `callbr` is made of. Attributes and the tail marker are set afterwards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewCall<'ir> {
    /// The function type that it uses.
    pub signature: Type<'ir>,
    /// The function, pointer or inline assembly that it calls.
    pub callee: Value<'ir>,
    /// The arguments.
    pub arguments: Vec<Value<'ir>>,
    /// The operand bundles. The editor sees to `funclet` by itself.
    pub bundles: Vec<Bundle<'ir>>,
    /// LLVM's number for the calling convention.
    pub calling_convention: u32,
}

/// Where control goes from a call.
#[derive(Clone, Copy)]
pub(super) enum Exits<'a, 'ir> {
    Next,
    Invoke(Block<'ir>, Block<'ir>),
    Labels(Block<'ir>, &'a [Block<'ir>]),
}

impl<'ir> NewCall<'ir> {
    /// A call of `callee`, with its calling convention.
    pub fn new(callee: Function<'ir>, arguments: &[Value<'ir>]) -> Self {
        Self {
            calling_convention: callee.calling_convention(),
            ..Self::through(callee.signature(), callee.into(), arguments)
        }
    }

    /// A call, with C's calling convention, of a pointer or of inline assembly.
    pub fn through(signature: Type<'ir>, callee: Value<'ir>, arguments: &[Value<'ir>]) -> Self {
        Self { signature, callee, arguments: arguments.to_vec(), bundles: Vec::new(), calling_convention: 0 }
    }

    pub(super) fn operands(&self) -> Vec<Value<'ir>> {
        let bundled = self.bundles.iter().flat_map(|bundle| &bundle.operands);
        self.arguments.iter().chain(bundled).chain([&self.callee]).copied().collect()
    }

    pub(super) fn require_well_formed(&self) -> Result<()> {
        require_pointer(self.callee)?;
        require_arguments(self.signature, &self.arguments)?;
        require_callable(self.callee, self.signature, &self.arguments)?;
        require_bundles(self.callee, &self.bundles)?;
        if self.calling_convention > 1023 {
            return refuse(format!("use calling convention {}", self.calling_convention), "LLVM's end at 1023");
        }
        for Bundle { tag, operands } in &self.bundles {
            if BUNDLES_OF_ONE.contains(&tag.as_str()) && operands.len() != 1 {
                return refuse(format!("make a `{tag}` bundle"), "it takes one operand");
            }
            if tag == "funclet" && !is_funclet_pad(operands[0]) {
                return refuse("make a `funclet` bundle", "it takes a `catchpad` or a `cleanuppad`");
            }
        }
        Ok(())
    }

    /// # Safety
    /// The call is well formed, `builder` is in place, and the blocks are of its function.
    unsafe fn emit(&self, builder: LLVMBuilderRef, exits: Exits<'_, 'ir>) -> LLVMValueRef {
        let (signature, callee) = (self.signature.raw(), self.callee.raw());
        let (arguments, count) = (self.arguments.as_ptr().cast_mut().cast(), self.arguments.len() as u32);
        // SAFETY: the caller's promise. Handles are transparent pointers, and the call copies the bundles.
        unsafe {
            let make = |Bundle { tag, operands }: &Bundle<'ir>| {
                LLVMCreateOperandBundle(
                    tag.as_ptr().cast(),
                    tag.len(),
                    operands.as_ptr().cast_mut().cast(),
                    operands.len() as u32,
                )
            };
            let mut made: Vec<LLVMOperandBundleRef> = self.bundles.iter().map(make).collect();
            let (bundles, bundle_count) = (made.as_mut_ptr(), made.len() as u32);
            let call = match exits {
                Exits::Next => LLVMBuildCallWithOperandBundles(
                    builder,
                    signature,
                    callee,
                    arguments,
                    count,
                    bundles,
                    bundle_count,
                    UNNAMED,
                ),
                Exits::Invoke(normal, unwind) => {
                    let (normal, unwind) = (normal.raw_block(), unwind.raw_block());
                    LLVMBuildInvokeWithOperandBundles(
                        builder,
                        signature,
                        callee,
                        arguments,
                        count,
                        normal,
                        unwind,
                        bundles,
                        bundle_count,
                        UNNAMED,
                    )
                }
                Exits::Labels(normal, labels) => {
                    let (normal, label_count, labels) =
                        (normal.raw_block(), labels.len() as u32, labels.as_ptr().cast_mut().cast());
                    LLVMBuildCallBr(
                        builder,
                        signature,
                        callee,
                        normal,
                        labels,
                        label_count,
                        arguments,
                        count,
                        bundles,
                        bundle_count,
                        UNNAMED,
                    )
                }
            };
            LLVMSetInstructionCallConv(call, self.calling_convention);
            for bundle in made {
                LLVMDisposeOperandBundle(bundle);
            }
            call
        }
    }
}

pub(super) fn is_funclet_pad(value: Value<'_>) -> bool {
    value.as_instruction().is_some_and(|it| matches!(it.opcode(), Opcode::CatchPad | Opcode::CleanupPad))
}

impl<'ir> Builder<'_, 'ir> {
    /// A call of `callee`, with its calling convention.
    pub fn call(&mut self, callee: Function<'ir>, arguments: &[Value<'ir>]) -> Result<Call<'ir>> {
        self.call_with(&NewCall::new(callee, arguments))
    }

    /// A call, with C's calling convention, of inline assembly or through a pointer to a function of type `signature`.
    pub fn call_pointer(
        &mut self,
        signature: Type<'ir>,
        callee: Value<'ir>,
        arguments: &[Value<'ir>],
    ) -> Result<Call<'ir>> {
        self.call_with(&NewCall::through(signature, callee, arguments))
    }

    /// Any `call`. An `invoke` is a [`Terminator`](super::Terminator).
    pub fn call_with(&mut self, call: &NewCall<'ir>) -> Result<Call<'ir>> {
        call.require_well_formed()?;
        // SAFETY: the call was just checked.
        unsafe { self.build_call(call, Exits::Next) }.map(Call)
    }

    /// # Safety
    /// The call is well formed, and the blocks are of this function.
    pub(super) unsafe fn build_call(&mut self, call: &NewCall<'ir>, exits: Exits<'_, 'ir>) -> Result<Instruction<'ir>> {
        // SAFETY: the caller's promise.
        let built = unsafe { self.build(&call.operands(), |b| call.emit(b, exits)) }?;
        self.editor.record(Changes::CALLS);
        if self.location.is_null() {
            // SAFETY: the location is null or this function's. The verifier wants one on calls where there can be one.
            unsafe { LLVMInstructionSetDebugLoc(built.raw(), self.editor.no_line(self.before.function())) };
        }
        Ok(Instruction(built))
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

impl<'ir> Module<'ir> {
    /// Inline assembly, for [`Builder::call_pointer`]. Its `constraints` must fit the function type `signature`.
    pub fn inline_asm(
        self,
        signature: Type<'ir>,
        text: impl AsRef<[u8]>,
        constraints: &str,
        options: AsmOptions,
    ) -> Result<Value<'ir>> {
        signature.require_signature()?;
        // SAFETY: the type is a function's.
        let verdict = ffi::checked(|cause| unsafe { ink_assembly_is_valid(signature, Str::new(constraints), cause) });
        if let Err(cause) = verdict {
            return refuse(format!("make assembly of type `{signature}` with the constraints {constraints:?}"), cause);
        }
        let (text, has) = (text.as_ref(), |option| options.contains(option).into());
        let dialect = if options.contains(AsmOptions::INTEL_DIALECT) {
            LLVMInlineAsmDialectIntel
        } else {
            LLVMInlineAsmDialectATT
        };
        // SAFETY: LLVM has approved the constraints, and both texts are passed with their lengths.
        Ok(unsafe {
            Value::new(LLVMGetInlineAsm(
                signature.raw(),
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                has(AsmOptions::SIDE_EFFECTS),
                has(AsmOptions::ALIGN_STACK),
                dialect,
                has(AsmOptions::UNWIND),
            ))
        })
    }
}
