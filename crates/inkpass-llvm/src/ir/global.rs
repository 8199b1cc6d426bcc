//! What a function, variable, alias or `ifunc` says about itself.

use std::ffi::CStr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMDLLStorageClass, LLVMUnnamedAddr};
use inkwell::module::Linkage;

use super::handles::{Function, Global, Module, Value};
use super::snapshot::{Snapshot, snapshot};
pub use crate::enums::{ComdatKind, ThreadLocal};
use crate::ffi::{self, Str};

unsafe extern "C" {
    safe fn ink_is_dso_local(global: Global<'_>) -> bool;
    safe fn ink_has_exact_definition(global: Global<'_>) -> bool;
    safe fn ink_is_discardable(global: Global<'_>) -> bool;
    safe fn ink_section(global: Global<'_>) -> Str<'_>;
    safe fn ink_aliasee_object(global: Global<'_>) -> Option<Global<'_>>;
    safe fn ink_thread_local(global: Global<'_>, mode: &mut ThreadLocal) -> bool;
    safe fn ink_comdat<'ir>(global: Global<'ir>, name: &mut Str<'ir>, kind: &mut ComdatKind) -> bool;
}

/// What a [`Global`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GlobalKind {
    /// A function, defined or only declared.
    Function,
    /// A global variable or constant.
    Variable,
    /// Another name for [an address](Global::aliasee).
    Alias,
    /// A function that [a resolver](Global::resolver) picks when the program is loaded.
    IFunc,
}

/// Whether a global crosses the border of a Windows DLL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DllStorage {
    /// It does not.
    Default,
    /// `dllimport`.
    Import,
    /// `dllexport`.
    Export,
}

/// To whom the address of a global matters, and not only its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSignificance {
    /// It may matter anywhere.
    Significant,
    /// `local_unnamed_addr`: it does not matter in this module.
    LocallyUnnamed,
    /// `unnamed_addr`: it matters nowhere.
    Unnamed,
}

/// A group of globals that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Comdat {
    /// Its name, which is usually that of a member.
    pub name: Vec<u8>,
    /// How the linker chooses among groups of that name.
    pub kind: ComdatKind,
}

impl Comdat {
    /// The comdat with this name and kind.
    pub fn new(name: impl Into<Vec<u8>>, kind: ComdatKind) -> Self {
        Self { name: name.into(), kind }
    }
}

impl<'ir> From<Function<'ir>> for Global<'ir> {
    fn from(function: Function<'ir>) -> Self {
        function.0
    }
}

impl<'ir> Global<'ir> {
    /// Whether it is a function, a variable, an alias or an `ifunc`.
    pub fn kind(self) -> GlobalKind {
        if self.as_function().is_some() {
            GlobalKind::Function
        } else if self.is_a(LLVMIsAGlobalVariable).is_some() {
            GlobalKind::Variable
        } else if self.is_a(LLVMIsAGlobalAlias).is_some() {
            GlobalKind::Alias
        } else {
            GlobalKind::IFunc
        }
    }

    /// Whether it is internal or private, so that no other module can name it.
    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    /// Whether this very definition is the one that the program will have, so that a pass may reason from it.
    ///
    /// That of an `inline` function in C++ is not: the linker may pick one that was optimized differently.
    pub fn has_exact_definition(self) -> bool {
        ink_has_exact_definition(self)
    }

    /// Whether its linkage lets it be erased once this module has no use for it.
    pub fn is_discardable(self) -> bool {
        ink_is_discardable(self)
    }

    /// Whether it is `dso_local`: known to be defined in the same executable or shared library.
    pub fn is_dso_local(self) -> bool {
        ink_is_dso_local(self)
    }

    /// The visibility.
    pub fn visibility(self) -> inkwell::GlobalVisibility {
        // SAFETY: any global may be asked.
        unsafe { LLVMGetVisibility(self.raw()) }.into()
    }

    /// Whether it is `dllimport` or `dllexport`.
    pub fn dll_storage(self) -> DllStorage {
        // SAFETY: any global may be asked.
        match unsafe { LLVMGetDLLStorageClass(self.raw()) } {
            LLVMDLLStorageClass::LLVMDefaultStorageClass => DllStorage::Default,
            LLVMDLLStorageClass::LLVMDLLImportStorageClass => DllStorage::Import,
            LLVMDLLStorageClass::LLVMDLLExportStorageClass => DllStorage::Export,
        }
    }

    /// Whether it is `unnamed_addr`, `local_unnamed_addr` or neither.
    pub fn address_significance(self) -> AddressSignificance {
        // SAFETY: any global may be asked.
        match unsafe { LLVMGetUnnamedAddress(self.raw()) } {
            LLVMUnnamedAddr::LLVMNoUnnamedAddr => AddressSignificance::Significant,
            LLVMUnnamedAddr::LLVMLocalUnnamedAddr => AddressSignificance::LocallyUnnamed,
            LLVMUnnamedAddr::LLVMGlobalUnnamedAddr => AddressSignificance::Unnamed,
        }
    }

    /// The section, if one is named. An alias is in that of what it stands for.
    pub fn section(self) -> Option<String> {
        Some(ink_section(self).text()).filter(|name| !name.is_empty())
    }

    /// The comdat, if it is in one. An alias is in that of what it stands for.
    pub fn comdat(self) -> Option<Comdat> {
        let (mut name, mut kind) = (Str::new(""), ComdatKind::Any);
        ink_comdat(self, &mut name, &mut kind).then(|| Comdat::new(name.bytes(), kind))
    }

    /// The model of a global that each thread has its own of.
    pub fn thread_local(self) -> Option<ThreadLocal> {
        let mut mode = ThreadLocal::GeneralDynamic;
        ink_thread_local(self, &mut mode).then_some(mode)
    }

    /// Whether it is a variable that may be written before the program starts, whatever its initializer says.
    pub fn is_externally_initialized(self) -> bool {
        // SAFETY: the global is a variable.
        self.kind() == GlobalKind::Variable && unsafe { LLVMIsExternallyInitialized(self.raw()) } != 0
    }

    /// What an `ifunc` calls to pick its function.
    pub fn resolver(self) -> Option<Value<'ir>> {
        self.is_a(LLVMIsAGlobalIFunc)?.operand(0)
    }

    /// The function, variable or `ifunc` behind any aliases and offsets. An alias of a bare number has none.
    pub fn base_object(self) -> Option<Self> {
        ink_aliasee_object(self)
    }
}

impl<'ir> Function<'ir> {
    /// The routine that the unwinder asks about this function's exception pads.
    pub fn personality(self) -> Option<Value<'ir>> {
        // SAFETY: the value is a function, which is asked only for what it has.
        unsafe { (LLVMHasPersonalityFn(self.raw()) != 0).then(|| Value::new(LLVMGetPersonalityFn(self.raw()))) }
    }

    /// The name of the garbage collector's strategy.
    pub fn garbage_collector(self) -> Option<String> {
        // SAFETY: the value is a function, and the name, if any, is a C string that is copied at once.
        unsafe {
            let name = LLVMGetGC(self.raw());
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    /// The constant that lies just before the function's address.
    pub fn prefix_data(self) -> Option<Value<'ir>> {
        // SAFETY: the value is a function, which is asked only for what it has.
        unsafe { (LLVMHasPrefixData(self.raw()) != 0).then(|| Value::new(LLVMGetPrefixData(self.raw()))) }
    }

    /// The constant that lies at the function's address, ahead of its code.
    pub fn prologue_data(self) -> Option<Value<'ir>> {
        // SAFETY: the value is a function, which is asked only for what it has.
        unsafe { (LLVMHasPrologueData(self.raw()) != 0).then(|| Value::new(LLVMGetPrologueData(self.raw()))) }
    }
}

impl<'ir> Module<'ir> {
    /// Every alias.
    pub fn aliases(self) -> Snapshot<Global<'ir>> {
        // SAFETY: the module is live, and each alias is in it.
        let aliases = unsafe {
            let first = Value::maybe(LLVMGetFirstGlobalAlias(self.raw()));
            std::iter::successors(first, |alias| Value::maybe(LLVMGetNextGlobalAlias(alias.raw())))
        };
        snapshot(aliases.map(Global))
    }

    /// The text of `target datalayout`. Empty if there is none.
    pub fn data_layout(self) -> String {
        // SAFETY: the text is a C string, and is copied at once.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.raw())) }.to_string_lossy().into_owned()
    }

    /// The text of `source_filename`.
    pub fn source_file_name(self) -> String {
        let mut size = 0;
        // SAFETY: the name is copied at once.
        String::from_utf8_lossy(unsafe { ffi::bytes(LLVMGetSourceFileName(self.raw(), &mut size), size) }).into_owned()
    }

    /// The lines of `module asm`. Empty if there are none.
    pub fn assembly(self) -> String {
        let mut size = 0;
        // SAFETY: the text is copied at once.
        String::from_utf8_lossy(unsafe { ffi::bytes(LLVMGetModuleInlineAsm(self.raw(), &mut size), size) }).into_owned()
    }
}
