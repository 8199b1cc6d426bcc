//! Attributes, metadata and names.

use inkwell::llvm_sys::core::*;

use super::{Changes, EditError, Editor, Result, refuse};
use crate::ffi::c_string;
use crate::ir::{Attribute, Attributed, Node, Slot, TypeKind, Value};

unsafe extern "C" {
    fn ink_set_attachment<'ir>(value: Value<'ir>, kind: u32, node: Option<Node<'ir>>);
}

impl<'ir> Editor<'ir> {
    /// Adds an attribute to a function or call, replacing one of the same name.
    pub fn add_attribute(&mut self, to: Attributed<'ir>, slot: Slot, attribute: Attribute<'ir>) -> Result<()> {
        self.require_editable(to.0)?;
        let count =
            to.0.as_call().map(|call| call.arguments().len()).or(to.0.as_function().map(|it| it.parameters().len()));
        if let Slot::Parameter(index) = slot
            && Some(index) >= count
        {
            return refuse(format!("add `{attribute}` to parameter {index} of `{:?}`", to.0), "there is none");
        }
        self.record(Changes::ANNOTATIONS);
        let add = if to.is_call() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        // SAFETY: the setter fits the holder, which has this slot.
        unsafe { add(to.0.raw(), slot.index(), attribute.raw()) };
        Ok(())
    }

    /// Removes the attribute called `name` from a function or call, if it is there.
    pub fn remove_attribute(&mut self, from: Attributed<'ir>, slot: Slot, name: &str) -> Result<()> {
        self.require_editable(from.0)?;
        let Some(present) = from.get(slot, name) else { return Ok(()) };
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
        Ok(())
    }

    /// Sets or, with `None`, removes the metadata of this kind on an instruction, function or variable.
    pub fn set_metadata(&mut self, on: impl Into<Value<'ir>>, kind: &str, node: Option<Node<'ir>>) -> Result<()> {
        let on = on.into();
        self.require_editable(on)?;
        if on.as_instruction().is_none() && on.is_a(LLVMIsAGlobalObject).is_none() {
            return refuse(format!("attach `!{kind}` to `{on:?}`"), "it is no instruction, function or variable");
        }
        if node.is_some() && matches!(kind, "dbg" | "DIAssignID") {
            return refuse(format!("attach `!{kind}`"), "LLVM takes only its own nodes there; use `copy_location`");
        }
        // LLVM counts branch probabilities among the facts about control flow.
        self.record(if kind == "prof" { Changes::ANNOTATIONS | Changes::CONTROL_FLOW } else { Changes::ANNOTATIONS });
        // SAFETY: the value can hold metadata, and LLVM does not cast a node of this kind.
        unsafe { ink_set_attachment(on, on.metadata_kind(kind), node) };
        Ok(())
    }

    /// Appends `node` to the module's `!name`, which is made if need be.
    pub fn add_named_metadata(&mut self, name: &str, node: Node<'ir>) -> Result<()> {
        // LLVM reads these two without looking at what they hold.
        if name == "llvm.dbg.cu" || (name == "llvm.module.flags" && !node.is_module_flag()) {
            return refuse(format!("add to `!{name}`"), "the node is not of the kind that LLVM keeps there");
        }
        if name.is_empty() || name.contains('\0') {
            return refuse(format!("add to {name:?}"), "that is no name for metadata");
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the node belongs to the module's context.
        unsafe {
            let wrapped = LLVMMetadataAsValue(self.module.context(), node.raw());
            LLVMAddNamedMetadataOperand(self.module.raw(), c_string(name).as_ptr(), wrapped);
        }
        Ok(())
    }

    /// Names a value. A local name that is taken gets a number; for a global that is an error.
    pub fn rename(&mut self, value: impl Into<Value<'ir>>, name: impl AsRef<[u8]>) -> Result<()> {
        let (value, name) = (value.into(), name.as_ref());
        self.require_editable(value)?;
        if value.ty().kind() == TypeKind::Void || (value.is_constant() && value.as_global().is_none()) {
            return refuse(format!("name `{value:?}`"), "it cannot have a name");
        }
        if value.as_global().is_some_and(|it| self.module.global(name).is_some_and(|other| other != it)) {
            return Err(EditError::NameTaken { name: String::from_utf8_lossy(name).into_owned() });
        }
        self.record(if value.as_global().is_some() {
            Changes::ANNOTATIONS | Changes::CALLS
        } else {
            Changes::INSTRUCTIONS
        });
        // SAFETY: the value can be named, and the name is passed with its length.
        unsafe { LLVMSetValueName2(value.raw(), name.as_ptr().cast(), name.len()) };
        Ok(())
    }
}
