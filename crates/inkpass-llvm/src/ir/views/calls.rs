//! Calls of every kind, and inline assembly.

use inkwell::llvm_sys::LLVMInlineAsmDialect;
use inkwell::llvm_sys::core::*;

use super::declare::view;
use crate::ffi;
use crate::ir::attribute::{Attribute, Attributed, Slot, built_in_kind};
use crate::ir::handles::{Block, Call, Instruction, Type, Value, subclass};
use crate::ir::snapshot::{Snapshot, snapshot};

subclass! {
    /// `invoke`. It is also a [`Call`].
    Invoke: Call
}

view! {
    /// `callbr`: inline assembly that may jump.
    CallBr {}
}

view! {
    /// `va_arg`.
    VaArg {
        /// The pointer to the `va_list`.
        list = 0,
    }
}

subclass! {
    /// Inline assembly, which only a call can use.
    InlineAsm: Value
}

/// An operand bundle of a call, such as `"funclet"(token %pad)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle<'ir> {
    /// Its tag.
    pub tag: String,
    /// Its operands.
    pub operands: Vec<Value<'ir>>,
}

/// # Safety
/// `call` is a `call`, `invoke` or `callbr`.
unsafe fn bundles_of(call: Instruction<'_>) -> Vec<Bundle<'_>> {
    let mut bundles = Vec::new();
    // SAFETY: the caller's promise, and every index is in range. LLVM gives copies, which are ours to free.
    unsafe {
        for index in 0..LLVMGetNumOperandBundles(call.raw()) {
            let (copy, mut size) = (LLVMGetOperandBundleAtIndex(call.raw(), index), 0);
            let tag = String::from_utf8_lossy(ffi::bytes(LLVMGetOperandBundleTag(copy, &mut size), size)).into_owned();
            let operand = |place| Value::new(LLVMGetOperandBundleArgAtIndex(copy, place));
            bundles.push(Bundle { tag, operands: (0..LLVMGetNumOperandBundleArgs(copy)).map(operand).collect() });
            LLVMDisposeOperandBundle(copy);
        }
    }
    bundles
}

impl<'ir> Call<'ir> {
    /// One argument, counted from 0.
    pub fn argument(self, index: usize) -> Option<Value<'ir>> {
        // SAFETY: the value is a call.
        self.operand(index).filter(|_| index < unsafe { LLVMGetNumArgOperands(self.raw()) } as usize)
    }

    /// The operand bundles.
    pub fn bundles(self) -> Vec<Bundle<'ir>> {
        // SAFETY: the value is a call.
        unsafe { bundles_of(self.0) }
    }

    /// The intrinsic that is called, without its type suffixes: `llvm.smax` for `llvm.smax.i32`.
    pub fn intrinsic(self) -> Option<&'static str> {
        self.called_value().as_function()?.intrinsic()
    }

    /// The built-in attribute called `name` of the call site or, failing that, of the function that it calls directly.
    ///
    /// # Panics
    /// If LLVM has none of that name, which fails the pass.
    #[track_caller]
    pub fn attribute(self, slot: Slot, name: &str) -> Option<Attribute<'ir>> {
        self.find_attribute(slot, built_in_kind(name, "string_attribute"), name)
    }

    /// [`attribute`](Self::attribute), for the string attribute with this key.
    pub fn string_attribute(self, slot: Slot, key: &str) -> Option<Attribute<'ir>> {
        self.find_attribute(slot, 0, key)
    }

    fn find_attribute(self, slot: Slot, kind: u32, name: &str) -> Option<Attribute<'ir>> {
        let callee = self.called_value().as_function().filter(|callee| callee.signature() == self.signature());
        self.attributes().find(slot, kind, name).or_else(|| callee?.attributes().find(slot, kind, name))
    }
}

impl<'ir> From<Invoke<'ir>> for Call<'ir> {
    fn from(invoke: Invoke<'ir>) -> Self {
        invoke.0
    }
}

impl<'ir> From<Invoke<'ir>> for Instruction<'ir> {
    fn from(invoke: Invoke<'ir>) -> Self {
        invoke.0.0
    }
}

impl<'ir> Invoke<'ir> {
    /// Where it goes once the callee returns.
    pub fn normal(self) -> Block<'ir> {
        self.block_operand(self.operand_count() - 3)
    }

    /// Where it goes if the callee throws.
    pub fn unwind(self) -> Block<'ir> {
        self.block_operand(self.operand_count() - 2)
    }
}

impl<'ir> CallBr<'ir> {
    /// The assembly.
    pub fn called_value(self) -> Value<'ir> {
        self.fixed_operand(self.operand_count() - 1)
    }

    /// The function type that the call uses.
    pub fn signature(self) -> Type<'ir> {
        // SAFETY: a `callbr` is a call.
        unsafe { Type::new(LLVMGetCalledFunctionType(self.raw())) }
    }

    /// The arguments.
    pub fn arguments(self) -> Snapshot<Value<'ir>> {
        // SAFETY: a `callbr` is a call.
        snapshot(self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize))
    }

    /// The operand bundles.
    pub fn bundles(self) -> Vec<Bundle<'ir>> {
        // SAFETY: the value is a `callbr`.
        unsafe { bundles_of(self.0) }
    }

    /// LLVM's number for the calling convention.
    pub fn calling_convention(self) -> u32 {
        // SAFETY: a `callbr` is a call.
        unsafe { LLVMGetInstructionCallConv(self.raw()) }
    }

    /// The call site's attributes.
    pub fn attributes(self) -> Attributed<'ir> {
        Attributed(self.into())
    }

    /// Where it goes if the assembly runs to its end.
    pub fn normal(self) -> Block<'ir> {
        self.block_operand(self.operand_count() - 2 - self.labels().len())
    }

    /// The blocks that the assembly may jump to.
    pub fn labels(self) -> Snapshot<Block<'ir>> {
        // SAFETY: the value is a `callbr`, and every index is in range.
        unsafe {
            let label = |index| Block::new(LLVMGetCallBrIndirectDest(self.raw(), index));
            snapshot((0..LLVMGetCallBrNumIndirectDests(self.raw())).map(label))
        }
    }
}

impl<'ir> InlineAsm<'ir> {
    /// The assembly's text.
    pub fn text(self) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the value is inline assembly, whose text is copied at once.
        unsafe { ffi::bytes(LLVMGetInlineAsmAsmString(self.raw(), &mut size), size) }.to_vec()
    }

    /// The constraints, as in `=r,r,~{memory}`.
    pub fn constraints(self) -> String {
        let mut size = 0;
        // SAFETY: the value is inline assembly, whose text is copied at once.
        String::from_utf8_lossy(unsafe { ffi::bytes(LLVMGetInlineAsmConstraintString(self.raw(), &mut size), size) })
            .into_owned()
    }

    /// The function type that a call of it must have.
    pub fn signature(self) -> Type<'ir> {
        // SAFETY: the value is inline assembly.
        unsafe { Type::new(LLVMGetInlineAsmFunctionType(self.raw())) }
    }

    /// What it says beyond its constraints.
    pub fn options(self) -> AsmOptions {
        let mut options = AsmOptions::empty();
        // SAFETY: the value is inline assembly.
        unsafe {
            let is_intel = LLVMGetInlineAsmDialect(self.raw()) == LLVMInlineAsmDialect::LLVMInlineAsmDialectIntel;
            options.set(AsmOptions::SIDE_EFFECTS, LLVMGetInlineAsmHasSideEffects(self.raw()) != 0);
            options.set(AsmOptions::ALIGN_STACK, LLVMGetInlineAsmNeedsAlignedStack(self.raw()) != 0);
            options.set(AsmOptions::INTEL_DIALECT, is_intel);
            options.set(AsmOptions::UNWIND, LLVMGetInlineAsmCanUnwind(self.raw()) != 0);
        }
        options
    }
}

bitflags::bitflags! {
    /// The keywords of [`InlineAsm`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AsmOptions: u32 {
        /// `sideeffect`.
        const SIDE_EFFECTS = 1;
        /// `alignstack`.
        const ALIGN_STACK = 1 << 1;
        /// `inteldialect`.
        const INTEL_DIALECT = 1 << 2;
        /// `unwind`.
        const UNWIND = 1 << 3;
    }
}
