//! Cloning a set of functions.

use std::ffi::c_void;
use std::ptr::NonNull;

use inkwell::llvm_sys::comdat::LLVMGetComdat;
use inkwell::llvm_sys::prelude::LLVMComdatRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::Describer;
use super::parameter::NewParameter;
use crate::changes::Changes;
use crate::edit::attributes::ParameterAttribute;
use crate::edit::calls::require_ordinary_name;
use crate::edit::editor::Editor;
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::Str;
use crate::ir::{Function, Slot, Type, Value};

unsafe extern "C" {
    pub(super) fn ink_create_like<'ir>(
        old: Function<'ir>,
        signature: Type<'ir>,
        name: Str<'_>,
        sources: *const i32,
    ) -> Function<'ir>;
    pub(super) fn ink_clone_into<'ir>(new: Function<'ir>, old: Function<'ir>, known: NonNull<c_void>);
    fn ink_give_own_comdat(function: Function<'_>, like: LLVMComdatRef);
}

/// One function to clone.
#[derive(Clone, Debug)]
pub struct CloneRequest<'a, 'ir> {
    original: Function<'ir>,
    name: Vec<u8>,
    appended: &'a [NewParameter<'ir>],
}

impl<'a, 'ir> CloneRequest<'a, 'ir> {
    /// Asks for a clone of `original` called `name`, with `appended` after its fixed parameters.
    pub fn new(original: Function<'ir>, name: impl Into<Vec<u8>>, appended: &'a [NewParameter<'ir>]) -> Self {
        Self { original, name: name.into(), appended }
    }
}

/// The clones of a set of functions.
#[derive(Debug)]
pub struct Clones<'ir> {
    pairs: Vec<(Function<'ir>, Function<'ir>)>,
    by_original: FxHashMap<Function<'ir>, Function<'ir>>,
}

impl<'ir> Clones<'ir> {
    /// The clone of `original`, if it was in the set.
    pub fn of(&self, original: Function<'ir>) -> Option<Function<'ir>> {
        self.by_original.get(&original).copied()
    }

    /// Each original with its clone, in the order that they were asked for.
    pub fn pairs(&self) -> &[(Function<'ir>, Function<'ir>)] {
        &self.pairs
    }

    /// Makes the clones call each other, each passing on the parameters that it gained.
    ///
    /// All must have gained the same parameters. To pass something else, use [`Editor::redirect_call`].
    pub fn forward_calls(&self, editor: &mut Editor<'ir>) -> Result<()> {
        for &(original, clone) in &self.pairs {
            let gained: Vec<Value<'ir>> = clone.parameters().skip(original.parameters().len()).collect();
            for call in clone.calls() {
                let Some(callee) = call.callee() else { continue };
                let Some(target) = self.of(callee) else { continue };
                let (new, before) = (editor.redirect_call(call, target, &gained)?, callee.parameters().len());
                let attributes = ParameterAttribute::all_of(target, before..before + gained.len());
                editor.add_parameter_attributes(new.attributes(), &attributes)?;
                if !gained.is_empty() {
                    editor.drop_stale_call_promises(new)?;
                }
            }
        }
        Ok(())
    }
}

impl<'ir> Editor<'ir> {
    /// Clones a set of functions.
    ///
    /// Each clone follows its original, with the same linkage, visibility, calling convention and
    /// attributes, unnamed parameters, and a comdat and a `DISubprogram` of its own. It still calls
    /// what the original called: see [`Clones::forward_calls`].
    pub fn clone_functions(&mut self, requests: &[CloneRequest<'_, 'ir>]) -> Result<Clones<'ir>> {
        self.require_module_pass(|| "clone functions".to_owned())?;
        let mut names = FxHashSet::default();
        for CloneRequest { original, name, appended } in requests {
            self.require_reshapable(*original, "clone")?;
            self.require_free(name)?;
            require_ordinary_name(name)?;
            if !names.insert(name) {
                return Err(EditError::NameTaken { name: String::from_utf8_lossy(name).into_owned() });
            }
            appended.iter().try_for_each(|parameter| parameter.ty.require_sized().map(drop))?;
        }
        let mut debug_info = Describer::new(self.module());
        let mut pairs = Vec::with_capacity(requests.len());
        for request in requests {
            let clone = self.copy_function(request)?;
            debug_info.describe_clone(clone, request.appended)?;
            pairs.push((request.original, clone));
        }
        Ok(Clones { by_original: pairs.iter().copied().collect(), pairs })
    }

    pub(super) fn require_reshapable(&self, function: Function<'ir>, action: &str) -> Result<()> {
        self.require_live(function)?;
        if function.is_declaration() {
            return refuse(format!("{action} `{}`", function.name()), "it is only declared");
        }
        if function.blocks().any(|block| block.is_address_taken()) {
            return refuse(format!("{action} `{}`", function.name()), "a `blockaddress` points into it");
        }
        Ok(())
    }

    /// An empty function like `old`. Each parameter comes with the old one whose attributes it takes.
    pub(super) fn create_like(
        &mut self,
        old: Function<'ir>,
        name: &[u8],
        parameters: &[(Type<'ir>, Option<usize>)],
    ) -> Function<'ir> {
        let types: Vec<_> = parameters.iter().map(|&(ty, _)| ty).collect();
        let sources: Vec<_> = parameters.iter().map(|(_, source)| source.map_or(-1, |index| index as i32)).collect();
        let result = old.signature().result().unwrap_or(self.module().void_type());
        let signature = result.signature(&types, old.signature().is_variadic());
        self.record(Changes::all());
        // SAFETY: `old` is in the module, and there is a source for each parameter.
        unsafe { ink_create_like(old, signature, Str::new(name), sources.as_ptr()) }
    }

    fn copy_function(&mut self, request: &CloneRequest<'_, 'ir>) -> Result<Function<'ir>> {
        let CloneRequest { original, ref name, appended } = *request;
        let kept = original.signature().members().into_iter().zip((0..).map(Some));
        let parameters: Vec<_> = kept.chain(appended.iter().map(|it| (it.ty, None))).collect();
        let clone = self.create_like(original, name, &parameters);
        // SAFETY: the clone is empty and begins with the original's parameters.
        unsafe {
            ink_clone_into(clone, original, self.plain_tuples.get_or_insert_default().0);
            let comdat = LLVMGetComdat(original.raw());
            if !comdat.is_null() {
                ink_give_own_comdat(clone, comdat);
            }
        }
        let attributes = NewParameter::attributes_of(appended, parameters.len() - appended.len());
        self.add_parameter_attributes(clone.attributes(), &attributes)?;
        Ok(clone)
    }

    /// A call that passes more than it did may hand on a pointer into its frame, and lead to other accesses.
    fn drop_stale_call_promises(&mut self, call: crate::ir::Call<'ir>) -> Result<()> {
        if call.tail() == crate::ir::Tail::Tail {
            self.set_tail(call, crate::ir::Tail::None)?;
        }
        self.remove_attribute(call.attributes(), Slot::Function, "memory")
    }
}
