//! Functions and variables as members of the module.

use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use super::calls::{intrinsic_id, require_ordinary_name};
use super::definitions::ink_add_function;
use super::editor::{Editor, Graveyard, require_unused};
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::Str;
use crate::ir::{Function, Global, Linkage, Module, Type, Value, require_type};

unsafe extern "C" {
    fn ink_declare_intrinsic<'ir>(module: Module<'ir>, id: u32, signature: Type<'ir>) -> Option<Function<'ir>>;
    fn ink_bury_global(graveyard: NonNull<Graveyard>, global: Global<'_>);
}

/// A global variable to add.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable<'ir> {
    /// The type of its contents.
    pub ty: Type<'ir>,
    /// Its first value. Without one it is only declared.
    pub initializer: Option<Value<'ir>>,
    /// Its linkage.
    pub linkage: Linkage,
    /// Its address space.
    pub address_space: u32,
    /// Its alignment in bytes, if not the type's own.
    pub alignment: Option<u32>,
    /// Whether it is never written.
    pub is_constant: bool,
}

impl<'ir> Variable<'ir> {
    /// An external variable that is defined elsewhere.
    pub fn declared(ty: Type<'ir>) -> Self {
        Self {
            ty,
            initializer: None,
            linkage: Linkage::External,
            address_space: 0,
            alignment: None,
            is_constant: false,
        }
    }

    /// An external variable that starts as the constant `initializer`.
    pub fn defined(initializer: Value<'ir>) -> Self {
        Self { initializer: Some(initializer), ..Self::declared(initializer.ty()) }
    }
}

/// One of the two lists of globals that must be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsedList {
    /// `llvm.used`, which the linker respects too.
    Linker,
    /// `llvm.compiler.used`.
    Compiler,
}

impl UsedList {
    fn name(self) -> &'static str {
        match self {
            Self::Linker => "llvm.used",
            Self::Compiler => "llvm.compiler.used",
        }
    }

    fn entries<'ir>(self, module: Module<'ir>) -> Vec<Value<'ir>> {
        module.global(self.name()).and_then(Global::initializer).into_iter().flat_map(Value::operands).collect()
    }

    /// The globals on the list.
    pub fn members<'ir>(self, module: Module<'ir>) -> Vec<Global<'ir>> {
        self.entries(module).into_iter().filter_map(|entry| entry.strip_casts().as_global()).collect()
    }
}

impl<'ir> Module<'ir> {
    /// `wanted` if no global has that name, otherwise the first of `wanted.1`, `wanted.2`… that is free.
    pub fn free_name(self, wanted: impl AsRef<[u8]>) -> Vec<u8> {
        let mut name = wanted.as_ref().to_vec();
        let mut number = 0_u64;
        while self.global(&name).is_some() {
            number += 1;
            name = [wanted.as_ref(), format!(".{number}").as_bytes()].concat();
        }
        name
    }
}

impl<'ir> Editor<'ir> {
    pub(crate) fn require_free(&self, name: &[u8]) -> Result<()> {
        match self.module.global(name) {
            Some(taken) => Err(EditError::NameTaken { name: taken.name() }),
            None => Ok(()),
        }
    }

    /// The function called `name`, which is declared if it is not there. One of another type is an error.
    ///
    /// An intrinsic gets LLVM's attributes, and the type suffixes that `signature` implies.
    pub fn declare(&mut self, name: impl AsRef<[u8]>, signature: Type<'ir>) -> Result<Function<'ir>> {
        let name = name.as_ref();
        self.declare_as(name, signature, name.starts_with(b"llvm."))
    }

    /// [`declare`](Self::declare), also taking an `llvm.` name that only a vendor's LLVM knows.
    pub fn declare_vendor_intrinsic(&mut self, name: &str, signature: Type<'ir>) -> Result<Function<'ir>> {
        self.declare_as(name.as_bytes(), signature, intrinsic_id(name.as_bytes()).is_some())
    }

    fn declare_as(&mut self, name: &[u8], signature: Type<'ir>, is_intrinsic: bool) -> Result<Function<'ir>> {
        signature.require_signature()?;
        let existing = self.module.function(name);
        if let Some(function) = existing.filter(|function| function.signature() == signature) {
            return Ok(function);
        }
        if is_intrinsic {
            return self.declare_intrinsic(name, signature);
        }
        if let Some(function) = existing {
            let (found, wanted) = (function.signature().to_string(), signature.to_string());
            return Err(EditError::WrongType { value: function.name(), found, wanted });
        }
        self.require_free(name)?;
        self.record(Changes::CALLS);
        // SAFETY: the type is a function's and the name is free.
        Ok(unsafe { ink_add_function(self.module, signature, Str::new(name)) })
    }

    fn declare_intrinsic(&mut self, name: &[u8], signature: Type<'ir>) -> Result<Function<'ir>> {
        let last = self.module.last_function();
        // SAFETY: the number is an intrinsic's, and the type a function's.
        let declared = intrinsic_id(name).and_then(|id| unsafe { ink_declare_intrinsic(self.module, id, signature) });
        if self.module.last_function() != last {
            self.record(Changes::CALLS);
        }
        declared.ok_or_else(|| EditError::UnknownIntrinsic {
            name: String::from_utf8_lossy(name).into_owned(),
            signature: signature.to_string(),
        })
    }

    /// Adds a global variable. A name that is taken is an error.
    pub fn add_variable(&mut self, name: impl AsRef<[u8]>, variable: &Variable<'ir>) -> Result<Global<'ir>> {
        let name = name.as_ref();
        self.require_free(name)?;
        require_ordinary_name(name)?;
        variable.ty.require_sized()?;
        if let Some(initializer) = variable.initializer {
            self.require_live(initializer)?;
            require_type(initializer, variable.ty)?;
            if !initializer.is_constant() {
                return Err(EditError::NotConstant { value: initializer.describe() });
            }
        }
        if let Some(alignment) = variable.alignment.filter(|bytes| !bytes.is_power_of_two()) {
            return refuse(format!("align to {alignment} bytes"), "that is no power of two");
        }
        self.record(Changes::ANNOTATIONS | Changes::CALLS);
        // SAFETY: the type, initializer and alignment were checked above.
        unsafe {
            let space = variable.address_space & 0xff_ffff;
            let global = LLVMAddGlobalInAddressSpace(self.module.raw(), variable.ty.raw(), c"".as_ptr(), space);
            LLVMSetValueName2(global, name.as_ptr().cast(), name.len());
            LLVMSetInitializer(global, variable.initializer.map_or(std::ptr::null_mut(), Value::raw));
            LLVMSetLinkage(global, variable.linkage.into());
            LLVMSetAlignment(global, variable.alignment.unwrap_or(0));
            LLVMSetGlobalConstant(global, variable.is_constant.into());
            Ok(Global(Value::new(global)))
        }
    }

    /// Erases a function, variable, alias or `ifunc` that nothing else uses.
    pub fn erase_global(&mut self, global: Global<'ir>) -> Result<()> {
        self.require_module_pass(|| format!("erase `{}`", global.name()))?;
        self.require_live(global)?;
        let function = global.as_function();
        if function.is_some_and(|it| it.blocks().any(|block| block.is_address_taken())) {
            return refuse(format!("erase `{}`", global.name()), "a `blockaddress` points into it");
        }
        if global.uses().any(|at| function.is_none() || at.user.owner() != function) {
            require_unused(global.into())?;
        }
        self.bury_global(global);
        Ok(())
    }

    pub(crate) fn bury_global(&mut self, global: Global<'ir>) {
        self.record(Changes::all());
        if let Some(function) = global.as_function() {
            self.analyses.llvm.forget(function);
        }
        // SAFETY: the global is live, and the graveyard keeps it until the pass ends.
        unsafe { ink_bury_global(self.graveyard(), global) }
    }

    /// Sets the linkage. A global that becomes internal or private leaves its comdat.
    pub fn set_linkage(&mut self, global: Global<'ir>, linkage: Linkage) -> Result<()> {
        self.require_editable(global)?;
        let before = global.linkage();
        self.record(Changes::ANNOTATIONS | Changes::CALLS);
        // SAFETY: any global has a linkage, and any global object a comdat or none.
        unsafe {
            LLVMSetLinkage(global.raw(), linkage.into());
            if matches!(linkage, Linkage::Internal | Linkage::Private) && global.is_a(LLVMIsAGlobalObject).is_some() {
                inkwell::llvm_sys::comdat::LLVMSetComdat(global.raw(), std::ptr::null_mut());
            }
        }
        if linkage != before {
            self.changed_properties(global);
        }
        Ok(())
    }

    /// Sets or clears `unnamed_addr`, which lets LLVM merge equal globals.
    pub fn set_unnamed_address(&mut self, global: Global<'ir>, unnamed: bool) -> Result<()> {
        self.require_editable(global)?;
        self.record(Changes::ANNOTATIONS);
        let kind = if unnamed { LLVMUnnamedAddr::LLVMGlobalUnnamedAddr } else { LLVMUnnamedAddr::LLVMNoUnnamedAddr };
        let before = global.has_unnamed_address();
        // SAFETY: any global has this property.
        unsafe { LLVMSetUnnamedAddress(global.raw(), kind) };
        if unnamed != before {
            self.changed_properties(global);
        }
        Ok(())
    }

    /// Sets the calling convention, by LLVM's number, of `function` and of every call of it.
    pub fn set_calling_convention(&mut self, function: Function<'ir>, convention: u32) -> Result<()> {
        self.require_editable(function)?;
        function.call_sites().try_for_each(|call| self.require_editable(call))?;
        if convention > 1023 {
            return refuse(format!("use calling convention {convention}"), "LLVM's end at 1023");
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the number is in range, and each setter fits its value.
        unsafe {
            LLVMSetFunctionCallConv(function.raw(), convention);
            for call in function.call_sites() {
                LLVMSetInstructionCallConv(call.raw(), convention);
            }
        }
        self.changed_properties(function);
        Ok(())
    }

    /// Adds `globals` to `llvm.used` or `llvm.compiler.used`.
    pub fn mark_used(&mut self, list: UsedList, globals: &[Global<'ir>]) -> Result<()> {
        self.require_module_pass(|| format!("change `{}`", list.name()))?;
        globals.iter().try_for_each(|&global| self.require_live(global))?;
        if globals.is_empty() {
            return Ok(());
        }
        let old = self.module.global(list.name());
        if old.is_some_and(|old| globals.contains(&old)) {
            return refuse(format!("change `{}`", list.name()), "it cannot list itself");
        }
        let mut entries = list.entries(self.module);
        let pointer = entries.first().map_or(self.module.pointer_type(0), |entry| entry.ty());
        if pointer.address_space().is_none() || entries.iter().any(|entry| entry.ty() != pointer) {
            return refuse(format!("change `{}`", list.name()), "it is no array of pointers");
        }
        // SAFETY: a global is a pointer constant.
        entries.extend(globals.iter().map(|it| unsafe { Value::new(LLVMConstPointerCast(it.raw(), pointer.raw())) }));
        // SAFETY: every entry is a constant of the one pointer type.
        let array =
            unsafe { Value::new(LLVMConstArray2(pointer.raw(), entries.as_mut_ptr().cast(), entries.len() as u64)) };
        let address_space = old.and_then(|old| old.ty().address_space()).unwrap_or(0);
        if let Some(old) = old {
            self.erase_global(old)?;
        }
        let new = self.add_variable(list.name(), &Variable { address_space, ..Variable::defined(array) })?;
        // SAFETY: the value is a variable.
        unsafe {
            LLVMSetLinkage(new.raw(), LLVMLinkage::LLVMAppendingLinkage);
            LLVMSetSection(new.raw(), c"llvm.metadata".as_ptr());
        }
        Ok(())
    }
}
