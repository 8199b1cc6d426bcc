use std::fmt;
use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::handles::{Module, Node, Value};
use super::snapshot::{Snapshot, snapshot};
use crate::edit_error::{EditError, Result, refuse};
use crate::enums::MetadataClass;
use crate::ffi::Str;

unsafe extern "C" {
    safe fn ink_node_size(node: Node<'_>) -> u32;
    fn ink_node_operand(node: Node<'_>, index: u32) -> LLVMMetadataRef;
    fn ink_metadata_class(metadata: LLVMMetadataRef) -> MetadataClass;
    fn ink_metadata_string<'ir>(string: LLVMMetadataRef) -> Str<'ir>;
    fn ink_metadata_value<'ir>(value: LLVMMetadataRef) -> Value<'ir>;
    safe fn ink_node_is_distinct(node: Node<'_>) -> bool;
    fn ink_distinct_node(
        module: Module<'_>,
        operands: *const LLVMMetadataRef,
        count: usize,
        holds_itself: bool,
    ) -> Node<'_>;
    #[allow(improper_ctypes, reason = "the shim does not look into the list")]
    fn ink_visit_attachments<'ir>(
        value: Value<'ir>,
        all: &mut Vec<(String, Node<'ir>)>,
        visit: unsafe extern "C" fn(&mut Vec<(String, Node<'ir>)>, Str<'_>, Node<'ir>),
    );
    fn ink_scope_file(scope: Node<'_>) -> Str<'_>;
}

/// One operand of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metadata<'a, 'ir> {
    /// `null`.
    Null,
    /// `!"text"`.
    String(&'a [u8]),
    /// A constant or a global.
    Value(Value<'ir>),
    /// Another node.
    Node(Node<'ir>),
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as the compiler was given it.
    pub file: String,
    /// The line, counted from 1; 0 if unknown.
    pub line: u32,
    /// The column, counted from 1; 0 if unknown.
    pub column: u32,
}

impl MetadataClass {
    fn is_node(&self) -> bool {
        matches!(self, Self::Tuple | Self::Subprogram | Self::Assignment | Self::OtherNode)
    }
}

impl Location {
    /// # Safety
    /// `scope` is a `DIScope`.
    pub(crate) unsafe fn new(scope: Node<'_>, line: u32, column: u32) -> Self {
        // SAFETY: the caller's promise.
        Self { file: unsafe { ink_scope_file(scope) }.text(), line, column }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        [self.line, self.column].iter().take_while(|&&number| number != 0).try_for_each(|number| write!(f, ":{number}"))
    }
}

impl<'ir> Node<'ir> {
    pub(crate) fn class(self) -> MetadataClass {
        // SAFETY: a node is metadata.
        unsafe { ink_metadata_class(self.raw()) }
    }

    pub(crate) fn is_subprogram(self) -> bool {
        self.class() == MetadataClass::Subprogram
    }

    /// Whether it has the shape that LLVM, its verifier included, assumes of each of `llvm.module.flags`.
    pub(crate) fn is_module_flag(self) -> bool {
        matches!(
            self.operands().as_slice(),
            [Metadata::Value(behaviour), Metadata::String(_), value] if behaviour.as_u64().is_some() && *value != Metadata::Null
        )
    }

    /// Whether it is `distinct`, and so not merged with others that have the same operands.
    pub fn is_distinct(self) -> bool {
        ink_node_is_distinct(self)
    }

    /// The operands.
    pub fn operands(self) -> Snapshot<Metadata<'ir, 'ir>> {
        // SAFETY: every index is in range, and an operand lives as long as its node.
        snapshot((0..ink_node_size(self)).map(|index| match unsafe { Metadata::read(ink_node_operand(self, index)) } {
            // Modules share the description of a C++ type, whose template argument may be a global of one.
            Metadata::Value(value) if self.class() != MetadataClass::Tuple && value.may_lead_elsewhere() => {
                Metadata::Null
            }
            operand => operand,
        }))
    }
}

impl<'ir> Metadata<'_, 'ir> {
    /// # Safety
    /// `raw` is null or lives for `'ir`.
    pub(super) unsafe fn read(raw: LLVMMetadataRef) -> Metadata<'ir, 'ir> {
        // SAFETY: the caller's promise, and it is read as the class that it has.
        unsafe {
            match NonNull::new(raw).map(|_| ink_metadata_class(raw)) {
                Some(class) if class.is_node() => Metadata::Node(Node::new(raw)),
                Some(MetadataClass::String) => Metadata::String(ink_metadata_string(raw).bytes()),
                Some(MetadataClass::Value) => Metadata::Value(ink_metadata_value(raw)),
                _ => Metadata::Null,
            }
        }
    }

    fn to_raw(self, module: Module<'ir>) -> Result<LLVMMetadataRef> {
        Ok(match self {
            Self::Null => std::ptr::null_mut(),
            Self::Node(node) => node.raw(),
            // SAFETY: the text is passed with its length, and copied.
            Self::String(text) => unsafe { LLVMMDStringInContext2(module.context(), text.as_ptr().cast(), text.len()) },
            Self::Value(value) if value.is_constant() => {
                // A context that has `token none` as metadata corrupts the heap when it is freed.
                value.ty().require_sized()?;
                // SAFETY: any other constant can be metadata.
                unsafe { LLVMValueAsMetadata(value.raw()) }
            }
            Self::Value(value) => return Err(EditError::NotConstant { value: value.describe() }),
        })
    }
}

impl<'ir> Value<'ir> {
    /// Each kind of metadata on an instruction, function or variable, with its node. `!dbg` is left out.
    pub fn attachments(self) -> Vec<(String, Node<'ir>)> {
        unsafe extern "C" fn visit<'ir>(all: &mut Vec<(String, Node<'ir>)>, kind: Str<'_>, node: Node<'ir>) {
            all.push((kind.text(), node));
        }
        let mut all = Vec::new();
        // SAFETY: any value may be asked, and the shim hands the list back as it is.
        unsafe { ink_visit_attachments(self, &mut all, visit) };
        all
    }
}

impl<'ir> Module<'ir> {
    fn raw_operands<'a>(self, operands: impl IntoIterator<Item = Metadata<'a, 'ir>>) -> Result<Vec<LLVMMetadataRef>> {
        operands.into_iter().map(|operand| operand.to_raw(self)).collect()
    }

    /// The node `!{…}` with these operands, whose values must be constants.
    pub fn node<'a>(self, operands: impl IntoIterator<Item = Metadata<'a, 'ir>>) -> Result<Node<'ir>> {
        let mut raw = self.raw_operands(operands)?;
        // SAFETY: the operands are null or metadata of this context.
        Ok(unsafe { Node::new(LLVMMDNodeInContext2(self.context(), raw.as_mut_ptr(), raw.len())) })
    }

    /// The node `distinct !{…}`, which is like no other, as an access group must be.
    pub fn distinct_node<'a>(self, operands: impl IntoIterator<Item = Metadata<'a, 'ir>>) -> Result<Node<'ir>> {
        let raw = self.raw_operands(operands)?;
        // SAFETY: the operands are null or metadata of this context.
        Ok(unsafe { ink_distinct_node(self, raw.as_ptr(), raw.len(), false) })
    }

    /// A distinct node that holds itself and then `operands`, as `!llvm.loop` and alias scopes do.
    pub fn identity_node<'a>(self, operands: impl IntoIterator<Item = Metadata<'a, 'ir>>) -> Result<Node<'ir>> {
        let raw = [vec![std::ptr::null_mut()], self.raw_operands(operands)?].concat();
        // SAFETY: the operands are null or metadata of this context, and there is a first one.
        Ok(unsafe { ink_distinct_node(self, raw.as_ptr(), raw.len(), true) })
    }

    /// A string or a tuple as the argument of an intrinsic, such as `metadata !"round.dynamic"`.
    pub fn metadata_argument(self, metadata: Metadata<'_, 'ir>) -> Result<Value<'ir>> {
        let is_plain = match metadata {
            Metadata::String(_) => true,
            Metadata::Node(node) => {
                node.class() == MetadataClass::Tuple
                    && node.operands().all(|it| matches!(it, Metadata::String(_) | Metadata::Node(_)))
            }
            Metadata::Null | Metadata::Value(_) => false,
        };
        if !is_plain {
            return refuse(
                "pass metadata to an intrinsic",
                "only a string, or a tuple of strings and nodes, can go there",
            );
        }
        // SAFETY: the metadata is not null, and is of this context.
        Ok(unsafe { Value::new(LLVMMetadataAsValue(self.context(), metadata.to_raw(self)?)) })
    }

    /// The nodes of the module's `!name`, if it has that list.
    pub fn named_metadata(self, name: &str) -> Option<Vec<Node<'ir>>> {
        let terminated = crate::ffi::c_string(name);
        // SAFETY: the list has room for what LLVM writes, which is nodes wrapped as values.
        unsafe {
            NonNull::new(LLVMGetNamedMetadata(self.raw(), name.as_ptr().cast(), name.len()))?;
            let count = LLVMGetNamedMetadataNumOperands(self.raw(), terminated.as_ptr());
            let mut wrapped = vec![std::ptr::null_mut(); count as usize];
            LLVMGetNamedMetadataOperands(self.raw(), terminated.as_ptr(), wrapped.as_mut_ptr());
            wrapped.into_iter().map(|node| self.unwrap_node(node)).collect()
        }
    }

    /// # Safety
    /// `wrapped` is a node wrapped as a value.
    unsafe fn unwrap_node(self, wrapped: inkwell::llvm_sys::prelude::LLVMValueRef) -> Option<Node<'ir>> {
        // SAFETY: the caller's promise. LLVM wraps a node that holds one constant as that constant.
        unsafe {
            let mut inner = LLVMValueAsMetadata(wrapped);
            let is_node = ink_metadata_class(inner).is_node();
            Node::maybe(if is_node { inner } else { LLVMMDNodeInContext2(self.context(), &mut inner, 1) })
        }
    }
}
