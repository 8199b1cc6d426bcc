//! Constructors, strings, and the replacement of a global.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};
use rustc_hash::FxHashSet;

use crate::changes::Changes;
use crate::edit::Variable;
use crate::edit::calls::has_no_address;
use crate::edit::editor::Editor;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Block, Function, Global, Linkage, Module, Value, globals_in, require_type};

unsafe extern "C" {
    safe fn ink_space_of_new_globals(module: Module<'_>) -> u32;
    safe fn ink_wraps_global(value: Value<'_>) -> bool;
    fn ink_replace_globals<'ir>(old: *const Global<'ir>, new: *const Value<'ir>, count: usize);
}

/// Whether `global` is in `constant`, or in what its aliases stand for.
fn leads_to<'ir>(constant: Value<'ir>, global: Global<'ir>) -> bool {
    let (mut pending, mut seen) = (vec![constant], FxHashSet::default());
    while let Some(value) = pending.pop() {
        pending.extend(globals_in([value], false).filter(|&it| seen.insert(it)).filter_map(Global::aliasee));
    }
    seen.contains(&global)
}

impl<'ir> Editor<'ir> {
    /// Has the `void ()` `function` run before `main`. A lower `priority` runs earlier, and 65535 is the usual one.
    pub fn add_constructor(&mut self, function: Function<'ir>, priority: u16) -> Result<()> {
        self.add_to_list("llvm.global_ctors", function, priority)
    }

    /// Has the `void ()` `function` run at exit. A lower `priority` runs later, and 65535 is the usual one.
    pub fn add_destructor(&mut self, function: Function<'ir>, priority: u16) -> Result<()> {
        self.add_to_list("llvm.global_dtors", function, priority)
    }

    /// LLVM's `appendToGlobalCtors` would free the old list.
    fn add_to_list(&mut self, list: &str, function: Function<'ir>, priority: u16) -> Result<()> {
        let (module, action) = (self.module, || format!("add `{}` to `{list}`", function.name()));
        self.require_module_pass(action)?;
        self.require_live(function)?;
        if function.signature() != module.void_type().function(&[]) || function.is_intrinsic() {
            return refuse(action(), "it is no function of type `void ()`");
        }
        let old = module.global(list);
        let entry = match old.and_then(|it| it.value_type().element()) {
            Some(entry) => entry,
            None => module.struct_type(&[module.int_type(32), function.ty(), module.pointer_type(0)])?,
        };
        let [number, _, data] = entry.members()[..] else { return refuse(action(), "that is no list of functions") };
        let mut entries = Vec::new();
        if let Some(array) = old.and_then(Global::initializer) {
            entries.extend((0..).map_while(|index| array.constant_element(index)));
        }
        entries.push(entry.constant(&[number.int(priority.into())?, function.into(), data.zero()?])?);
        let array = entry.array(entries.len() as u64)?.constant(&entries)?;
        let address_space = old.and_then(|it| it.ty().address_space()).unwrap_or(ink_space_of_new_globals(module));
        if let Some(old) = old {
            self.erase_global(old)?;
        }
        let new = self.add_variable(list, &Variable { address_space, ..Variable::defined(array) })?;
        // SAFETY: the value is a variable.
        unsafe { LLVMSetLinkage(new.raw(), LLVMLinkage::LLVMAppendingLinkage) };
        Ok(())
    }

    /// Adds a private constant that holds `text` and a NUL, in the address space that the data layout has for globals.
    pub fn add_string(&mut self, text: impl AsRef<[u8]>) -> Result<Global<'ir>> {
        let mut variable = Variable::defined(self.module.c_string(text));
        variable.linkage = Linkage::Private;
        variable.address_space = ink_space_of_new_globals(self.module);
        variable.alignment = Some(1);
        variable.is_constant = true;
        let string = self.add_variable("", &variable)?;
        const NAME: &str = ".str";
        // SAFETY: the value is a new variable. LLVM numbers a name that is taken.
        unsafe {
            LLVMSetUnnamedAddress(string.raw(), LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
            LLVMSetValueName2(string.raw(), NAME.as_ptr().cast(), NAME.len());
        }
        Ok(string)
    }

    /// Makes every use of `old` a use of the constant `new`: in code, initializers, aliases and metadata, and inside
    /// other constants. `old` stays, for [`erase_global`](Self::erase_global).
    ///
    /// A constant that held `old` is made anew. A handle to it still reads the old one.
    pub fn replace_global(&mut self, old: Global<'ir>, new: impl Into<Value<'ir>>) -> Result<()> {
        let new = new.into();
        let action = || format!("replace `{old:?}` with `{new:?}`");
        self.require_module_pass(action)?;
        self.require_live(old)?;
        self.require_live(new)?;
        require_type(new, old.ty())?;
        if !new.is_constant() {
            return Err(EditError::NotConstant { value: new.describe() });
        }
        if new == *old {
            return Ok(());
        }
        if leads_to(new, old) {
            return refuse(action(), "the new value is made from the old");
        }
        if has_no_address(*old) || globals_in([new], false).any(|it| has_no_address(*it)) {
            return refuse(action(), "an intrinsic has no address; use `redirect_call`");
        }
        if old.as_function().is_some_and(|it| it.blocks().any(Block::is_address_taken)) {
            return refuse(action(), "a `blockaddress` points into it");
        }
        if new.as_function().is_none() && has_wrapper(old) {
            return refuse(action(), "`dso_local_equivalent` and `no_cfi` need a function");
        }
        self.record(Changes::all());
        // SAFETY: the new constant has the type of the old and does not hold it, and what needs a function gets one.
        unsafe { ink_replace_globals(&old, &new, 1) };
        Ok(())
    }
}

/// Whether a `dso_local_equivalent` or `no_cfi` of `global` exists. Even an unused one is made anew.
fn has_wrapper(global: Global<'_>) -> bool {
    // SAFETY: any value may be asked for its uses, and each has a user.
    unsafe {
        let mut at = LLVMGetFirstUse(global.raw());
        while !at.is_null() && !ink_wraps_global(Value::new(LLVMGetUser(at))) {
            at = LLVMGetNextUse(at);
        }
        !at.is_null()
    }
}
