//! Setting what a global says about itself.

use std::ptr::{null, null_mut};

use inkwell::llvm_sys::comdat::LLVMSetComdat;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMDLLStorageClass, LLVMUnnamedAddr};

use super::calls::has_no_address;
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::{Str, c_string};
use crate::ir::{
    AddressSignificance, Comdat, ComdatKind, DllStorage, Function, Global, GlobalKind, Linkage, Module, Opcode,
    ThreadLocal, Value, globals_in, require_type,
};

unsafe extern "C" {
    safe fn ink_must_be_dso_local(global: Global<'_>) -> bool;
    safe fn ink_supports_comdats(module: Module<'_>) -> bool;
    safe fn ink_other_comdat_member<'ir>(
        module: Module<'ir>,
        name: Str<'_>,
        except: Global<'ir>,
    ) -> Option<Global<'ir>>;
    fn ink_set_dso_local(global: Global<'_>, is_local: bool);
    fn ink_set_thread_local(global: Global<'_>, mode: Option<&ThreadLocal>);
    fn ink_set_comdat(global: Global<'_>, name: Str<'_>, kind: ComdatKind);
}

const VARIABLE: (&[GlobalKind], &str) = (&[GlobalKind::Variable], "it is no variable");
const OBJECT: (&[GlobalKind], &str) = (&[GlobalKind::Function, GlobalKind::Variable], "it is no function or variable");

fn refuse_to_set<T>(property: &str, global: Global<'_>, reason: impl Into<String>) -> Result<T> {
    refuse(format!("set the {property} of `{}`", global.name()), reason)
}

fn require_name(property: &str, global: Global<'_>, name: Option<&str>) -> Result<()> {
    match name {
        Some(name) if name.is_empty() || name.contains('\0') => {
            refuse_to_set(property, global, format!("{name:?} is no name"))
        }
        _ => Ok(()),
    }
}

impl<'ir> Editor<'ir> {
    fn require_kind(&self, property: &str, global: Global<'ir>, (kinds, reason): (&[GlobalKind], &str)) -> Result<()> {
        self.require_editable(global)?;
        if kinds.contains(&global.kind()) { Ok(()) } else { refuse_to_set(property, global, reason) }
    }

    /// Checks that a global may hold `value`.
    pub(super) fn require_data(&self, value: Value<'ir>) -> Result<()> {
        self.require_live(value)?;
        if !value.is_constant() {
            return Err(EditError::NotConstant { value: value.describe() });
        }
        value.ty().require_sized()?;
        match globals_in([value], false).find(|&it| has_no_address(it.into())) {
            Some(intrinsic) => refuse(format!("take the address of `{}`", intrinsic.name()), "it is an intrinsic"),
            None => Ok(()),
        }
    }

    fn changed_global(&mut self, global: Global<'ir>, changes: Changes) -> Result<()> {
        self.record(Changes::ANNOTATIONS | changes);
        self.changed_properties(global);
        Ok(())
    }

    /// Makes a global `dllimport`, `dllexport` or neither. One that is imported stops being `dso_local`.
    pub fn set_dll_storage(&mut self, global: impl Into<Global<'ir>>, storage: DllStorage) -> Result<()> {
        let global = global.into();
        self.require_editable(global)?;
        if storage != DllStorage::Default && global.is_local() {
            return refuse_to_set("DLL storage", global, "it is local to the module");
        }
        let class = match storage {
            DllStorage::Default => LLVMDLLStorageClass::LLVMDefaultStorageClass,
            DllStorage::Import => LLVMDLLStorageClass::LLVMDLLImportStorageClass,
            DllStorage::Export => LLVMDLLStorageClass::LLVMDLLExportStorageClass,
        };
        // SAFETY: any global that is not local may have any class.
        unsafe {
            LLVMSetDLLStorageClass(global.raw(), class);
            if storage == DllStorage::Import {
                ink_set_dso_local(global, false);
            }
        }
        self.changed_global(global, Changes::empty())
    }

    /// Sets or clears `dso_local`. A global that is local, hidden or protected always has it.
    pub fn set_dso_local(&mut self, global: impl Into<Global<'ir>>, is_local: bool) -> Result<()> {
        let global = global.into();
        self.require_editable(global)?;
        if !is_local && ink_must_be_dso_local(global) {
            return refuse(format!("clear `dso_local` on `{}`", global.name()), "its linkage or visibility implies it");
        }
        if is_local && global.dll_storage() == DllStorage::Import {
            return refuse(format!("make `{}` `dso_local`", global.name()), "it is imported from a DLL");
        }
        // SAFETY: any global has this property.
        unsafe { ink_set_dso_local(global, is_local) };
        self.changed_global(global, Changes::empty())
    }

    /// Makes a global `unnamed_addr`, `local_unnamed_addr` or neither.
    pub fn set_address_significance(&mut self, global: impl Into<Global<'ir>>, to: AddressSignificance) -> Result<()> {
        let global = global.into();
        self.require_editable(global)?;
        let kind = match to {
            AddressSignificance::Significant => LLVMUnnamedAddr::LLVMNoUnnamedAddr,
            AddressSignificance::LocallyUnnamed => LLVMUnnamedAddr::LLVMLocalUnnamedAddr,
            AddressSignificance::Unnamed => LLVMUnnamedAddr::LLVMGlobalUnnamedAddr,
        };
        // SAFETY: any global has this property.
        unsafe { LLVMSetUnnamedAddress(global.raw(), kind) };
        self.changed_global(global, Changes::empty())
    }

    /// Puts a function or variable in a section, or with `None` leaves the choice to the back end.
    pub fn set_section(&mut self, global: impl Into<Global<'ir>>, section: Option<&str>) -> Result<()> {
        let global = global.into();
        self.require_kind("section", global, OBJECT)?;
        require_name("section", global, section)?;
        // SAFETY: the global has a section, and the name is copied.
        unsafe { LLVMSetSection(global.raw(), c_string(section.unwrap_or_default()).as_ptr()) };
        self.changed_global(global, Changes::empty())
    }

    /// Puts a function or variable that is defined here in a comdat, which is made if need be, or takes it out.
    pub fn set_comdat(&mut self, global: impl Into<Global<'ir>>, comdat: Option<&Comdat>) -> Result<()> {
        let global = global.into();
        self.require_kind("comdat", global, OBJECT)?;
        let Some(Comdat { name, kind }) = comdat else {
            // SAFETY: the global is a function or variable.
            unsafe { LLVMSetComdat(global.raw(), null_mut()) };
            return self.changed_global(global, Changes::empty());
        };
        require_name("comdat", global, Some(&String::from_utf8_lossy(name)))?;
        if global.is_declaration() || global.linkage() == Linkage::AvailableExternally {
            return refuse_to_set("comdat", global, "it is defined elsewhere");
        }
        if !ink_supports_comdats(self.module) {
            return refuse_to_set("comdat", global, format!("`{}` has no comdats", self.module.triple()));
        }
        if let Some(other) = ink_other_comdat_member(self.module, Str::new(name), global)
            && other.comdat().as_ref() != comdat
        {
            return refuse_to_set(
                "comdat",
                global,
                format!("`{}` is in one of that name and another kind", other.name()),
            );
        }
        // SAFETY: the global is a live function or variable.
        unsafe { ink_set_comdat(global, Str::new(name), *kind) };
        self.changed_global(global, Changes::empty())
    }

    /// Gives each thread its own copy of a variable, or with `None` makes all share one.
    ///
    /// Code finds its thread's copy with `llvm.threadlocal.address`, whose calls this neither adds nor removes.
    pub fn set_thread_local(&mut self, global: Global<'ir>, mode: Option<ThreadLocal>) -> Result<()> {
        let kinds = [GlobalKind::Variable, GlobalKind::Alias];
        self.require_kind("thread-local mode", global, (&kinds, "it is no variable or alias"))?;
        if mode.is_none() && global.is_used() {
            // Those calls, in any function, are then invalid.
            self.doubt_module();
        }
        // SAFETY: the global is no function.
        unsafe { ink_set_thread_local(global, mode.as_ref()) };
        self.changed_global(global, Changes::empty())
    }

    /// Says whether a variable may be written before the program starts.
    pub fn set_externally_initialized(&mut self, variable: Global<'ir>, is_so: bool) -> Result<()> {
        self.require_kind("`externally_initialized`", variable, VARIABLE)?;
        // SAFETY: the global is a variable.
        unsafe { LLVMSetExternallyInitialized(variable.raw(), is_so.into()) };
        self.changed_global(variable, Changes::empty())
    }

    /// Says whether a variable is never written.
    pub fn set_read_only(&mut self, variable: Global<'ir>, is_read_only: bool) -> Result<()> {
        self.require_kind("constness", variable, VARIABLE)?;
        // SAFETY: the global is a variable.
        unsafe { LLVMSetGlobalConstant(variable.raw(), is_read_only.into()) };
        self.changed_global(variable, Changes::empty())
    }

    /// Aligns a function or variable to a power of two, in bytes, or with `None` leaves that to the target.
    pub fn set_global_alignment(&mut self, global: impl Into<Global<'ir>>, bytes: Option<u32>) -> Result<()> {
        let global = global.into();
        self.require_kind("alignment", global, OBJECT)?;
        if let Some(bytes) = bytes.filter(|bytes| !bytes.is_power_of_two()) {
            return refuse(format!("align to {bytes} bytes"), "that is no power of two");
        }
        // SAFETY: the global has an alignment, and this is a valid one.
        unsafe { LLVMSetAlignment(global.raw(), bytes.unwrap_or(0)) };
        self.changed_global(global, Changes::empty())
    }

    /// Sets the first value of a variable to a constant of its type.
    ///
    /// With `None` the variable is only declared, so it becomes external and leaves its comdat.
    pub fn set_initializer(&mut self, variable: Global<'ir>, initializer: Option<Value<'ir>>) -> Result<()> {
        self.require_module_pass(|| format!("set the initializer of `{}`", variable.name()))?;
        self.require_kind("initializer", variable, VARIABLE)?;
        if variable.linkage() == Linkage::Appending {
            return refuse_to_set("initializer", variable, "it is one of LLVM's own lists");
        }
        match initializer {
            Some(initializer) => {
                self.require_data(initializer)?;
                require_type(initializer, variable.value_type())?;
            }
            None if variable.is_declaration() => return Ok(()),
            None => {
                self.set_linkage(variable, Linkage::External)?;
                self.set_comdat(variable, None)?;
            }
        }
        // SAFETY: the global is a variable, and the constant has its type.
        unsafe { LLVMSetInitializer(variable.raw(), initializer.map_or(null_mut(), Value::raw)) };
        self.changed_global(variable, Changes::CALLS)
    }

    /// Sets the routine that the unwinder asks about the exception pads of `function`, which needs one if it has any.
    pub fn set_personality(&mut self, function: Function<'ir>, personality: Option<Value<'ir>>) -> Result<()> {
        self.require_editable(function)?;
        if let Some(personality) = personality {
            self.require_data(personality)?;
            self.require_usable(personality, function)?;
            personality.ty().require(personality.ty().address_space().is_some(), "a pointer type")?;
            if function.is_declaration() {
                return refuse_to_set("personality", *function, "it is only declared");
            }
        }
        if personality == function.personality() {
            return Ok(());
        }
        if personality.is_none() && function.instructions().any(|it| it.is_pad() || it.opcode() == Opcode::Resume) {
            return refuse(format!("remove the personality of `{}`", function.name()), "it handles exceptions");
        }
        // SAFETY: the value is a function, and the personality null or a constant.
        unsafe { LLVMSetPersonalityFn(function.raw(), personality.map_or(null_mut(), Value::raw)) };
        self.changed_global(*function, Changes::CALLS)
    }

    /// Names the strategy of the garbage collector for `function`, such as `statepoint-example`.
    pub fn set_garbage_collector(&mut self, function: Function<'ir>, strategy: Option<&str>) -> Result<()> {
        self.require_editable(function)?;
        require_name("garbage collector", *function, strategy)?;
        let strategy = strategy.map(c_string);
        // SAFETY: the value is a function, and the name is copied.
        unsafe { LLVMSetGC(function.raw(), strategy.as_ref().map_or(null(), |name| name.as_ptr())) };
        self.changed_global(*function, Changes::empty())
    }

    /// Sets the constant that lies just before the address of `function`.
    pub fn set_prefix_data(&mut self, function: Function<'ir>, data: Option<Value<'ir>>) -> Result<()> {
        self.require_function_data(function, data)?;
        // SAFETY: the value is a function, and the data null or a constant.
        unsafe { LLVMSetPrefixData(function.raw(), data.map_or(null_mut(), Value::raw)) };
        self.changed_global(*function, Changes::CALLS)
    }

    /// Sets the constant that lies at the address of `function`. It is run as code.
    pub fn set_prologue_data(&mut self, function: Function<'ir>, data: Option<Value<'ir>>) -> Result<()> {
        self.require_function_data(function, data)?;
        // SAFETY: the value is a function, and the data null or a constant.
        unsafe { LLVMSetPrologueData(function.raw(), data.map_or(null_mut(), Value::raw)) };
        self.changed_global(*function, Changes::CALLS)
    }

    fn require_function_data(&self, function: Function<'ir>, data: Option<Value<'ir>>) -> Result<()> {
        self.require_editable(function)?;
        let Some(data) = data else { return Ok(()) };
        self.require_data(data)?;
        self.require_usable(data, function)?;
        data.ty().require(self.module.size_of(data.ty()).is_some(), "a type of fixed size").map(drop)
    }
}
