//! Adding functions, aliases and `ifunc`s, and setting what the module says about itself.

use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashSet;

use super::calls::require_ordinary_name;
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::{Function, Global, GlobalKind, Linkage, Metadata, Module, Type, Value, globals_in, require_type};

unsafe extern "C" {
    pub(super) fn ink_add_function<'ir>(module: Module<'ir>, signature: Type<'ir>, name: Str<'_>) -> Function<'ir>;
}

/// What the linker does with a module flag that both of two modules have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlagBehavior {
    /// It fails if the values differ.
    Error = 1,
    /// It warns if the values differ, and keeps the first.
    Warning = 2,
    /// The value is a node with another flag's name and the value that this must have.
    Require = 3,
    /// It keeps this value, whatever the other is.
    Override = 4,
    /// It joins the two nodes.
    Append = 5,
    /// It joins the two nodes, and leaves out what both hold.
    AppendUnique = 6,
    /// It keeps the larger number.
    Max = 7,
    /// It keeps the smaller number.
    Min = 8,
}

fn is_for_definitions(linkage: Linkage) -> bool {
    use Linkage::*;
    matches!(
        linkage,
        External | Internal | Private | WeakAny | WeakODR | LinkOnceAny | LinkOnceODR | AvailableExternally
    )
}

impl<'ir> Editor<'ir> {
    fn require_new_definition(&self, name: &[u8], linkage: Linkage) -> Result<()> {
        let action = || format!("define `{}`", String::from_utf8_lossy(name));
        self.require_module_pass(action)?;
        self.require_free(name)?;
        require_ordinary_name(name)?;
        if name.starts_with(b"llvm.") || name.contains(&0) {
            return refuse(action(), "no name may begin with `llvm.` or hold a NUL");
        }
        if !is_for_definitions(linkage) {
            return refuse(action(), format!("it cannot have the linkage {linkage:?}"));
        }
        Ok(())
    }

    /// Adds a function whose one block, `entry`, holds only `unreachable`. A name that is taken is an error.
    ///
    /// Build with [`at_end`](Self::at_end), and end with [`set_terminator`](Self::set_terminator).
    pub fn add_function(
        &mut self,
        name: impl AsRef<[u8]>,
        signature: Type<'ir>,
        linkage: Linkage,
    ) -> Result<Function<'ir>> {
        let name = name.as_ref();
        self.require_new_definition(name, linkage)?;
        signature.require_signature()?;
        for part in
            signature.members().into_iter().chain(signature.result().filter(|&it| it != self.module.void_type()))
        {
            part.require_sized()?;
        }
        // SAFETY: the type is a function's, and the name is free.
        let function = unsafe { ink_add_function(self.module, signature, Str::new(name)) };
        self.add_block(function, "entry")?;
        self.set_linkage(*function, linkage)?;
        Ok(function)
    }

    /// Checks that `target` is an address within definitions of this module, and does not lead to `alias`.
    fn require_aliasee(&self, target: Value<'ir>, alias: Option<Global<'ir>>) -> Result<()> {
        self.require_data(target)?;
        target.ty().require(target.ty().address_space().is_some(), "a pointer type")?;
        let refusal = |reason: String| refuse(format!("make an alias of `{target:?}`"), reason);
        if target.as_global().is_none() && target.is_a(LLVMIsAConstantExpr).is_none() {
            return refusal("it is no global, nor an expression".to_owned());
        }
        let (mut pending, mut seen) = (Vec::from_iter(globals_in([target], false)), FxHashSet::default());
        while let Some(global) = pending.pop() {
            if Some(global) == alias {
                return refusal(format!("it leads back to `{}`", global.name()));
            }
            if global.is_declaration() {
                return refusal(format!("`{}` is only declared", global.name()));
            }
            pending.extend(globals_in(global.aliasee(), false).filter(|&next| seen.insert(next)));
        }
        Ok(())
    }

    /// Adds another name for `target`: a global that is defined here, or a constant address inside one.
    ///
    /// `ty` is what lies there: for a whole global, its [`value_type`](Global::value_type).
    pub fn add_alias(
        &mut self,
        name: impl AsRef<[u8]>,
        ty: Type<'ir>,
        target: impl Into<Value<'ir>>,
        linkage: Linkage,
    ) -> Result<Global<'ir>> {
        let (name, target) = (name.as_ref(), target.into());
        self.require_new_definition(name, linkage)?;
        self.require_aliasee(target, None)?;
        ty.require(ty.is_sized() || ty.require_signature().is_ok(), "a sized type or a function type")?;
        let space = target.ty().address_space().unwrap_or(0);
        // SAFETY: the target is a pointer constant in that address space, and the name is passed with its length.
        let alias = unsafe {
            let alias = LLVMAddAlias2(self.module.raw(), ty.raw(), space, target.raw(), c"".as_ptr());
            LLVMSetValueName2(alias, name.as_ptr().cast(), name.len());
            Global(Value::new(alias))
        };
        self.set_linkage(alias, linkage)?;
        self.set_thread_local(alias, alias.base_object().and_then(Global::thread_local))?;
        Ok(alias)
    }

    /// Makes `alias` stand for another address of the same type.
    pub fn set_aliasee(&mut self, alias: Global<'ir>, target: impl Into<Value<'ir>>) -> Result<()> {
        let (action, target) = (|| format!("set the aliasee of `{}`", alias.name()), target.into());
        self.require_module_pass(action)?;
        self.require_live(alias)?;
        if alias.kind() != GlobalKind::Alias {
            return refuse(action(), "it is no alias");
        }
        self.require_aliasee(target, Some(alias))?;
        require_type(target, alias.ty())?;
        self.record(Changes::ANNOTATIONS | Changes::CALLS);
        // SAFETY: the global is an alias, and the target a constant of its type.
        unsafe { LLVMAliasSetAliasee(alias.raw(), target.raw()) };
        Ok(())
    }

    fn require_resolver(&self, resolver: Function<'ir>) -> Result<()> {
        self.require_live(resolver)?;
        if resolver.is_declaration() || resolver.signature().result().and_then(Type::address_space).is_none() {
            let action = format!("use `{}` as a resolver", resolver.name());
            return refuse(action, "it must be defined here, and return a pointer");
        }
        Ok(())
    }

    /// Adds an `ifunc`: a function of this `signature` whose address `resolver` returns when the program is loaded.
    pub fn add_ifunc(
        &mut self,
        name: impl AsRef<[u8]>,
        signature: Type<'ir>,
        resolver: Function<'ir>,
        linkage: Linkage,
    ) -> Result<Global<'ir>> {
        let name = name.as_ref();
        self.require_new_definition(name, linkage)?;
        signature.require_signature()?;
        self.require_resolver(resolver)?;
        let (text, space) = (name.as_ptr().cast(), resolver.ty().address_space().unwrap_or(0));
        // SAFETY: the resolver is a function in that address space, and the name is passed with its length.
        let ifunc = Global(unsafe {
            Value::new(LLVMAddGlobalIFunc(self.module.raw(), text, name.len(), signature.raw(), space, resolver.raw()))
        });
        self.set_linkage(ifunc, linkage)?;
        Ok(ifunc)
    }

    /// Gives `ifunc` another resolver.
    pub fn set_resolver(&mut self, ifunc: Global<'ir>, resolver: Function<'ir>) -> Result<()> {
        let action = || format!("set the resolver of `{}`", ifunc.name());
        self.require_module_pass(action)?;
        self.require_live(ifunc)?;
        if ifunc.kind() != GlobalKind::IFunc {
            return refuse(action(), "it is no `ifunc`");
        }
        self.require_resolver(resolver)?;
        require_type(resolver.into(), ifunc.ty())?;
        self.record(Changes::ANNOTATIONS | Changes::CALLS);
        // SAFETY: the global is an `ifunc`, and the resolver has its type.
        unsafe { LLVMSetGlobalIFuncResolver(ifunc.raw(), resolver.raw()) };
        Ok(())
    }

    /// Adds an entry to `!llvm.module.flags`. One that is there with another value is an error.
    pub fn add_module_flag(&mut self, behavior: FlagBehavior, name: &str, value: Metadata<'_, 'ir>) -> Result<()> {
        if let Metadata::Value(constant) = value {
            self.require_live(constant)?;
        }
        match self.module.flag(name) {
            Some(old) if old == value => return Ok(()),
            Some(_) if behavior != FlagBehavior::Require => {
                return refuse(format!("add the module flag `{name}`"), "it is there, with another value");
            }
            _ => {}
        }
        let behavior = Metadata::Value(self.module.int_type(32).int(behavior as i64)?);
        let flag = self.module.node([behavior, Metadata::String(name.as_bytes()), value])?;
        self.add_named_metadata("llvm.module.flags", flag)
    }

    /// Sets `source_filename`.
    pub fn set_source_file_name(&mut self, name: &str) -> Result<()> {
        self.require_module_pass(|| "set the source file's name".to_owned())?;
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the name is passed with its length.
        unsafe { LLVMSetSourceFileName(self.module.raw(), name.as_ptr().cast(), name.len()) };
        Ok(())
    }

    /// Sets the lines of `module asm`, in place of those that [`Module::assembly`] gives.
    pub fn set_module_assembly(&mut self, text: &str) -> Result<()> {
        self.require_module_pass(|| "set the module's assembly".to_owned())?;
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the text is passed with its length.
        unsafe { LLVMSetModuleInlineAsm2(self.module.raw(), text.as_ptr().cast(), text.len()) };
        Ok(())
    }
}
