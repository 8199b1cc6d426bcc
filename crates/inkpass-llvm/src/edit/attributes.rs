//! Attributes and names.

use std::ops::Range;

use inkwell::llvm_sys::core::*;

use super::calls::{intrinsic_id, must_be_pure, require_form_of_intrinsic, require_ordinary_name};
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Attribute, Attributed, Function, Memory, Slot, TypeKind, Value};

/// An attribute for the parameter or argument with this index.
#[repr(C)]
pub(crate) struct ParameterAttribute<'ir>(pub(crate) usize, pub(crate) Attribute<'ir>);

unsafe extern "C" {
    fn ink_add_parameter_attributes<'ir>(holder: Value<'ir>, all: *const ParameterAttribute<'ir>, count: usize);
}

impl<'ir> ParameterAttribute<'ir> {
    /// The attributes of these parameters of `function`.
    pub(crate) fn all_of(function: Function<'ir>, parameters: Range<usize>) -> Vec<Self> {
        let at = |index| function.attributes().all(Slot::Parameter(index)).map(move |attribute| Self(index, attribute));
        parameters.flat_map(at).collect()
    }
}

fn require_parameter<'ir>(of: Attributed<'ir>, index: usize, attribute: Attribute<'ir>) -> Result<()> {
    if index >= of.parameter_count() {
        return refuse(format!("add `{attribute}` to parameter {index} of `{:?}`", of.0), "there is none");
    }
    Ok(())
}

/// LLVM's passes go by an intrinsic's name in one place and by its attributes in another, and crash if they disagree.
fn require_no_intrinsic(holder: Attributed<'_>, name: &str) -> Result<()> {
    if holder.0.as_function().is_some_and(Function::is_known_intrinsic) {
        return refuse(format!("change `{name}` on `{:?}`", holder.0), "what an intrinsic does is for LLVM to say");
    }
    Ok(())
}

impl<'ir> Editor<'ir> {
    /// Adds an attribute to a function or call, replacing one of the same name.
    pub fn add_attribute(&mut self, to: Attributed<'ir>, slot: Slot, attribute: Attribute<'ir>) -> Result<()> {
        self.require_editable(to.0)?;
        if let Slot::Parameter(index) = slot {
            require_parameter(to, index, attribute)?;
        } else if self.module.attribute("returned") == Ok(attribute) {
            // LLVM would look for the argument with the slot's number whenever it strips casts.
            return refuse(format!("add `returned` to `{:?}`", to.0), "only a parameter can have it");
        }
        // The callers' analyses would go by it, and verifying those does not look at it.
        if let (Slot::Result, Some(bits), Some(function)) = (slot, attribute.range_bits(), to.0.as_function())
            && function.signature().result().and_then(|result| result.scalar().int_bits()) != Some(bits)
        {
            return refuse(format!("add `{attribute}` to the result of `{:?}`", to.0), "it has another type");
        }
        if to.get(slot, "memory").is_some_and(|present| present != attribute) && attribute.name() == "memory" {
            require_no_intrinsic(to, "memory")?;
        }
        let is_new = self.only_function().is_none() || !to.all(slot).any(|present| present == attribute);
        self.record(Changes::ANNOTATIONS);
        let add = if to.is_call() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        // SAFETY: the setter fits the holder, which has this slot.
        unsafe { add(to.0.raw(), slot.index(), attribute.raw()) };
        if is_new {
            self.changed_properties(to.0);
        }
        Ok(())
    }

    /// [`add_attribute`](Self::add_attribute) for many parameters, in the time that one takes.
    pub(crate) fn add_parameter_attributes(
        &mut self,
        to: Attributed<'ir>,
        all: &[ParameterAttribute<'ir>],
    ) -> Result<()> {
        if all.is_empty() {
            return Ok(());
        }
        self.require_editable(to.0)?;
        for &ParameterAttribute(index, attribute) in all {
            require_parameter(to, index, attribute)?;
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the holder is a function or call, and has each of these parameters.
        unsafe { ink_add_parameter_attributes(to.0, all.as_ptr(), all.len()) };
        self.changed_properties(to.0);
        Ok(())
    }

    /// Removes the attribute called `name` from a function or call, if it is there.
    pub fn remove_attribute(&mut self, from: Attributed<'ir>, slot: Slot, name: &str) -> Result<()> {
        self.require_editable(from.0)?;
        let Some(present) = from.get(slot, name) else { return Ok(()) };
        if name == "immarg" && from.0.as_function().is_some_and(|it| intrinsic_id(&it.name_bytes()).is_some()) {
            return refuse(format!("remove `immarg` from `{:?}`", from.0), "LLVM would still expect a number there");
        }
        if slot == Slot::Function && matches!(name, "nounwind" | "willreturn" | "memory") {
            require_no_intrinsic(from, name)?;
        }
        self.record(Changes::ANNOTATIONS);
        let (holder, index, key, size) = (from.0.raw(), slot.index(), name.as_ptr().cast(), name.len() as u32);
        // SAFETY: each remover is used on its own kind of holder and attribute.
        unsafe {
            match (present.kind(), from.is_call()) {
                (Some(kind), true) => LLVMRemoveCallSiteEnumAttribute(holder, index, kind),
                (Some(kind), false) => LLVMRemoveEnumAttributeAtIndex(holder, index, kind),
                (None, true) => LLVMRemoveCallSiteStringAttribute(holder, index, key, size),
                (None, false) => LLVMRemoveStringAttributeAtIndex(holder, index, key, size),
            }
        }
        self.changed_properties(from.0);
        Ok(())
    }

    fn declare_pure(&mut self, function: Function<'ir>) -> Result<()> {
        let memory = self.module.memory_attribute(Memory::NONE)?;
        for attribute in [memory, self.module.attribute("nounwind")?, self.module.attribute("willreturn")?] {
            self.add_attribute(function.attributes(), Slot::Function, attribute)?;
        }
        Ok(())
    }

    /// Names a value. A local name that is taken gets a number; for a global that is an error.
    ///
    /// Only a declaration that fits an intrinsic, as its calls do, can take that intrinsic's name.
    pub fn rename(&mut self, value: impl Into<Value<'ir>>, name: impl AsRef<[u8]>) -> Result<()> {
        let (value, name) = (value.into(), name.as_ref());
        self.require_editable(value)?;
        if value.ty().kind() == TypeKind::Void || value.outermost().is_none() {
            return refuse(format!("name `{value:?}`"), "it cannot have a name");
        }
        if value.as_global().is_some_and(|it| self.module.global(name).is_some_and(|other| other != it)) {
            return Err(EditError::NameTaken { name: String::from_utf8_lossy(name).into_owned() });
        }
        let is_new = value.as_global().is_some() && value.name_bytes() != name;
        let mut immediates = Vec::new();
        match value.as_function() {
            Some(function) if is_new && intrinsic_id(name).is_some() => {
                immediates = require_form_of_intrinsic(function, name)?;
                if must_be_pure(&String::from_utf8_lossy(name)) {
                    self.declare_pure(function)?;
                }
                // Its calls, in any function, now have the intrinsic's rules to keep.
                self.doubt_module();
            }
            _ if is_new => require_ordinary_name(name)?,
            _ => {}
        }
        self.record(if value.as_global().is_some() {
            Changes::ANNOTATIONS | Changes::CALLS
        } else {
            Changes::INSTRUCTIONS
        });
        // SAFETY: the value can be named, and the name is passed with its length.
        unsafe { LLVMSetValueName2(value.raw(), name.as_ptr().cast(), name.len()) };
        for index in immediates {
            self.add_attribute(Attributed(value), Slot::Parameter(index), self.module.attribute("immarg")?)?;
        }
        if is_new {
            self.changed_properties(value);
        }
        Ok(())
    }
}
