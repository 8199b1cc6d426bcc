//! The handle types, and the ways between them and LLVM's pointers. Each kind's other methods are in its own file.

use std::marker::PhantomData;
use std::ptr::NonNull;

use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMMetadataRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMModule, LLVMOpaqueMetadata, LLVMType, LLVMValue};

/// Makes `'ir` invariant, so that handles of two runs cannot mix, and keeps handles on their thread.
pub(crate) type Brand<'ir> = PhantomData<*mut &'ir ()>;

/// Declares a handle that is a narrower kind of `$base`.
macro_rules! subclass {
    ($(#[$doc:meta])* $name:ident: $base:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name<'ir>(pub(crate) $base<'ir>);

        impl<'ir> std::ops::Deref for $name<'ir> {
            type Target = $base<'ir>;
            fn deref(&self) -> &$base<'ir> {
                &self.0
            }
        }

        impl<'ir> From<$name<'ir>> for Value<'ir> {
            fn from(handle: $name<'ir>) -> Self {
                Value::from(handle.0)
            }
        }

        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}

pub(crate) use subclass;

/// Anything that can be an operand: an instruction, parameter, constant, global or block.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'ir>(NonNull<LLVMValue>, Brand<'ir>);

impl<'ir> Value<'ir> {
    /// # Safety
    /// `raw` is null or lives for `'ir`.
    pub(crate) unsafe fn maybe(raw: LLVMValueRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    /// # Safety
    /// `raw` is not null and lives for `'ir`.
    pub(crate) unsafe fn new(raw: LLVMValueRef) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(raw) }, PhantomData)
    }

    #[inline]
    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0.as_ptr()
    }
}

subclass! {
    /// A function, global variable or alias.
    Global: Value
}

subclass! {
    /// A function, defined or only declared.
    Function: Global
}

subclass! {
    /// A basic block.
    Block: Value
}

impl<'ir> Function<'ir> {
    /// # Safety
    /// `raw` is a function that lives for `'ir`.
    pub(crate) unsafe fn new(raw: LLVMValueRef) -> Self {
        // SAFETY: the caller's promise.
        Self(Global(unsafe { Value::new(raw) }))
    }
}

impl<'ir> Block<'ir> {
    /// # Safety
    /// `raw` is null or lives for `'ir`.
    #[inline]
    pub(crate) unsafe fn maybe(raw: LLVMBasicBlockRef) -> Option<Self> {
        // SAFETY: the caller's promise. A block is a value at the same address.
        unsafe { Value::maybe(raw.cast()) }.map(Self)
    }

    /// # Safety
    /// `raw` is not null and lives for `'ir`.
    pub(crate) unsafe fn new(raw: LLVMBasicBlockRef) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Value::new(raw.cast()) })
    }

    #[inline]
    pub(crate) fn raw_block(self) -> LLVMBasicBlockRef {
        self.raw().cast()
    }
}

subclass! {
    /// An instruction.
    Instruction: Value
}

subclass! {
    /// A `call` or an `invoke`.
    Call: Instruction
}

impl<'ir> From<Call<'ir>> for Instruction<'ir> {
    fn from(call: Call<'ir>) -> Self {
        call.0
    }
}

/// An LLVM type. [`Module`] makes the basic ones.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'ir>(NonNull<LLVMType>, Brand<'ir>);

impl<'ir> Type<'ir> {
    /// # Safety
    /// `raw` is a type of the context that `'ir` stands for.
    pub(crate) unsafe fn new(raw: LLVMTypeRef) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(raw) }, PhantomData)
    }

    pub(crate) fn raw(self) -> LLVMTypeRef {
        self.0.as_ptr()
    }
}

/// A module, and the source of types, attributes and metadata for it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module<'ir>(NonNull<LLVMModule>, Brand<'ir>);

impl<'ir> Module<'ir> {
    /// # Safety
    /// `module` lives for `'ir`.
    pub(crate) unsafe fn of(module: &inkwell::module::Module<'_>) -> Self {
        // SAFETY: an inkwell module is never null.
        Self(unsafe { NonNull::new_unchecked(module.as_mut_ptr()) }, PhantomData)
    }

    /// # Safety
    /// `raw` is null or lives for `'ir`.
    pub(crate) unsafe fn maybe(raw: LLVMModuleRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    pub(crate) fn raw(self) -> LLVMModuleRef {
        self.0.as_ptr()
    }
}

/// A metadata node. [`Module::node`] makes one.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node<'ir>(NonNull<LLVMOpaqueMetadata>, Brand<'ir>);

impl<'ir> Node<'ir> {
    /// # Safety
    /// `raw` is null or a node that lives for `'ir`.
    pub(crate) unsafe fn maybe(raw: LLVMMetadataRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    /// # Safety
    /// `raw` is a node that lives for `'ir`.
    pub(crate) unsafe fn new(raw: LLVMMetadataRef) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(raw) }, PhantomData)
    }

    pub(crate) fn raw(self) -> LLVMMetadataRef {
        self.0.as_ptr()
    }
}
