use std::ffi::CStr;
use std::fmt;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

use super::handles::{Function, Global, Module, Type, Value};
use super::snapshot::{Snapshot, snapshot};
use crate::ffi;
use crate::ffi::Str;

unsafe extern "C" {
    safe fn ink_named_global<'ir>(module: Module<'ir>, name: Str<'_>) -> Option<Global<'ir>>;
    safe fn ink_structural_hash(module: Option<Module<'_>>, function: Option<Function<'_>>) -> u64;
}

impl Module<'_> {
    /// Looks at an inkwell module outside any pipeline. `read` must not change it through inkwell.
    pub fn view<T>(module: &inkwell::module::Module<'_>, read: impl for<'ir> FnOnce(Module<'ir>) -> T) -> T {
        // SAFETY: the module outlives the call, and no handle can leave `read`.
        let module = unsafe { Module::of(module) };
        module.while_open(|| read(module))
    }
}

impl<'ir> Module<'ir> {
    pub(crate) fn context(self) -> LLVMContextRef {
        // SAFETY: every module has a context.
        unsafe { LLVMGetModuleContext(self.raw()) }
    }

    /// The module's identifier: for one that was read, the input's name.
    pub fn name(self) -> String {
        let mut size = 0;
        // SAFETY: the identifier is copied at once.
        String::from_utf8_lossy(unsafe { ffi::bytes(LLVMGetModuleIdentifier(self.raw(), &mut size), size) })
            .into_owned()
    }

    /// The target triple. Empty if there is none.
    pub fn triple(self) -> String {
        // SAFETY: the triple is a C string, and is copied at once.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw())) }.to_string_lossy().into_owned()
    }

    fn list(
        self,
        first: unsafe extern "C" fn(LLVMModuleRef) -> LLVMValueRef,
        next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
    ) -> impl Iterator<Item = Global<'ir>> {
        // SAFETY: callers pass the two accessors of one of the module's lists.
        unsafe { std::iter::successors(Value::maybe(first(self.raw())), move |at| Value::maybe(next(at.raw()))) }
            .map(Global)
    }

    /// Every function, declarations included.
    pub fn functions(self) -> Snapshot<Function<'ir>> {
        snapshot(self.list(LLVMGetFirstFunction, LLVMGetNextFunction).map(Function))
    }

    pub(crate) fn last_function(self) -> Option<Function<'ir>> {
        self.list(LLVMGetLastFunction, LLVMGetPreviousFunction).map(Function).next()
    }

    /// Every function that has a body.
    pub fn definitions(self) -> Snapshot<Function<'ir>> {
        snapshot(self.functions().filter(|function| !function.is_declaration()))
    }

    /// Every global variable.
    pub fn variables(self) -> Snapshot<Global<'ir>> {
        snapshot(self.list(LLVMGetFirstGlobal, LLVMGetNextGlobal))
    }

    /// Every `ifunc`.
    pub fn ifuncs(self) -> Snapshot<Global<'ir>> {
        snapshot(self.list(LLVMGetFirstGlobalIFunc, LLVMGetNextGlobalIFunc))
    }

    /// Every function, variable, alias and `ifunc`, in that order.
    pub fn globals(self) -> Snapshot<Global<'ir>> {
        let aliases = self.list(LLVMGetFirstGlobalAlias, LLVMGetNextGlobalAlias);
        snapshot(self.functions().map(|it| *it).chain(self.variables()).chain(aliases).chain(self.ifuncs()))
    }

    /// The function called `name`.
    pub fn function(self, name: impl AsRef<[u8]>) -> Option<Function<'ir>> {
        self.global(name)?.as_function()
    }

    /// The function, variable, alias or ifunc called `name`.
    pub fn global(self, name: impl AsRef<[u8]>) -> Option<Global<'ir>> {
        ink_named_global(self, Str::new(&name))
    }

    /// `void`.
    pub fn void_type(self) -> Type<'ir> {
        // SAFETY: the context is live.
        unsafe { Type::new(LLVMVoidTypeInContext(self.context())) }
    }

    /// The integer type of this width, which is kept within LLVM's 1 to 2²³ bits.
    pub fn int_type(self, bits: u32) -> Type<'ir> {
        // SAFETY: the width is one that LLVM allows.
        unsafe { Type::new(LLVMIntTypeInContext(self.context(), bits.clamp(1, 1 << 23))) }
    }

    /// `float`.
    pub fn f32_type(self) -> Type<'ir> {
        // SAFETY: the context is live.
        unsafe { Type::new(LLVMFloatTypeInContext(self.context())) }
    }

    /// `double`.
    pub fn f64_type(self) -> Type<'ir> {
        // SAFETY: the context is live.
        unsafe { Type::new(LLVMDoubleTypeInContext(self.context())) }
    }

    /// `ptr addrspace(N)`. LLVM keeps only the low 24 bits of the number.
    pub fn pointer_type(self, address_space: u32) -> Type<'ir> {
        // SAFETY: LLVM has 24 bits for an address space.
        unsafe { Type::new(LLVMPointerTypeInContext(self.context(), address_space & 0xff_ffff)) }
    }

    /// A hash of the module's code, flags included, that ignores names, attributes and metadata.
    pub fn structural_hash(self) -> u64 {
        ink_structural_hash(Some(self), None)
    }
}

impl Function<'_> {
    /// A hash of the function's code, flags included, that ignores names, attributes and metadata.
    pub fn structural_hash(self) -> u64 {
        ink_structural_hash(None, Some(self))
    }
}

/// The module as LLVM prints it.
impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any module prints, into a string that is ours to free.
        f.write_str(&unsafe { ffi::take_message(LLVMPrintModuleToString(self.raw())) })
    }
}
