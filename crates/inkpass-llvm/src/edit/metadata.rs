//! Attaching metadata.
//!
//! The verifier checks most of LLVM's own kinds. The checks here are for the shapes that it would crash on itself,
//! and for the kinds that LLVM reads without anyone having checked them.

use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashSet;

use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::enums::MetadataClass;
use crate::ffi::c_string;
use crate::ir::{Metadata, Node, Value};

unsafe extern "C" {
    safe fn ink_is_built_in_metadata(kind: u32) -> bool;
    fn ink_set_attachment<'ir>(value: Value<'ir>, kind: u32, node: Option<Node<'ir>>);
}

fn number(operand: &Metadata<'_, '_>) -> Option<u64> {
    match operand {
        Metadata::Value(value) => value.as_u64(),
        _ => None,
    }
}

fn is_number(operand: &Metadata<'_, '_>) -> bool {
    number(operand).is_some()
}

fn is_function(operand: &Metadata<'_, '_>) -> bool {
    matches!(operand, Metadata::Value(value) if value.as_function().is_some())
}

fn is_callback(operand: &Metadata<'_, '_>) -> bool {
    matches!(operand, Metadata::Node(node) if node.operands().len() >= 2 && node.operands().all(|it| is_number(&it)))
}

fn is_allocation(operand: &Metadata<'_, '_>) -> bool {
    use Metadata::{Node, String};
    matches!(operand, Node(node) if matches!(node.operands().as_slice(), [Node(_), String(_), ..]))
}

/// Whether `operand` could be an alias scope or its domain. A global there would become `null` when it is erased.
fn is_scope(operand: &Metadata<'_, '_>) -> bool {
    let is_plain = |node: Node<'_>| {
        node.class() == MetadataClass::Tuple && !node.operands().any(|it| matches!(it, Metadata::Value(_)))
    };
    let Metadata::Node(scope) = *operand else { return false };
    is_plain(scope) && scope.operands().all(|it| !matches!(it, Metadata::Node(domain) if !is_plain(domain)))
}

/// Whether `node` can tie `holder` to a `#dbg_assign` record.
fn is_assignment<'ir>(holder: Value<'ir>, node: Node<'ir>) -> bool {
    holder.as_instruction().is_some() && node.class() == MetadataClass::Assignment
}

/// What the LangRef says that a node of this kind holds, if `operands` are something else and the verifier would not say.
fn missed_shape(kind: &str, operands: &[Metadata<'_, '_>]) -> Option<&'static str> {
    use Metadata::{Node, String, Value};
    let is_field = |field: &[_]| matches!(field, [offset, size, Node(_)] if is_number(offset) && is_number(size));
    let is_range =
        |pair: &[_]| matches!(pair, [Value(low), Value(high)] if low.ty() == high.ty() && pair.iter().all(is_number));
    let (holds, shape) = match kind {
        "absolute_symbol" => (!operands.is_empty() && operands.chunks(2).all(is_range), "pairs of integers"),
        "alias.scope" | "noalias" => (operands.iter().all(is_scope), "scopes, made of strings and nodes"),
        "callback" => (operands.iter().all(is_callback), "nodes of two or more integers"),
        "callees" => (operands.iter().all(is_function), "functions"),
        "irr_loop" => (matches!(operands, [String(_), weight] if is_number(weight)), "a string and an integer"),
        "memprof" => (operands.iter().all(is_allocation), "nodes that begin with a call stack and a string"),
        "section_prefix" => (matches!(operands, [String(_), String(_)]), "two strings"),
        "tbaa.struct" => (operands.chunks(3).all(is_field), "an offset, a size and a tag for each field"),
        "type" => (matches!(operands, [offset, _] if is_number(offset)), "an offset and a type"),
        "vcall_visibility" => (operands.first().and_then(number).is_some_and(|it| it <= 2), "0, 1 or 2"),
        _ => return None,
    };
    (!holds).then_some(shape)
}

impl<'ir> Editor<'ir> {
    /// Sets or, with `None`, removes the metadata of this kind on an instruction, function or variable.
    pub fn set_metadata(&mut self, on: impl Into<Value<'ir>>, kind: &str, node: Option<Node<'ir>>) -> Result<()> {
        let on = on.into();
        self.require_editable(on)?;
        if on.as_instruction().is_none() && on.is_a(LLVMIsAGlobalObject).is_none() {
            return refuse(format!("attach `!{kind}` to `{on:?}`"), "it is no instruction, function or variable");
        }
        if node.is_some_and(|node| kind == "dbg" || (kind == "DIAssignID" && !is_assignment(on, node))) {
            return refuse(format!("attach `!{kind}`"), "LLVM takes only its own nodes there; use `copy_location`");
        }
        if let Some(node) = node {
            self.require_shape(kind, on.metadata_kind(kind), node)?;
        }
        let is_new = on.metadata(kind) != node;
        // LLVM counts branch probabilities among the facts about control flow.
        let control_flow = if kind == "prof" { Changes::CONTROL_FLOW } else { Changes::empty() };
        self.record(Changes::ANNOTATIONS | Changes::METADATA | control_flow);
        // SAFETY: the value can hold metadata, and LLVM does not cast a node of this kind.
        unsafe { ink_set_attachment(on, on.metadata_kind(kind), node) };
        if is_new {
            self.changed_properties(on);
        }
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
        if name == "llvm.module.flags" {
            self.require_no_null(name, node)?;
            // Function passes read these.
            self.doubt_module();
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the node belongs to the module's context.
        unsafe {
            let wrapped = LLVMMetadataAsValue(self.module.context(), node.raw());
            LLVMAddNamedMetadataOperand(self.module.raw(), c_string(name).as_ptr(), wrapped);
        }
        Ok(())
    }

    fn require_shape(&mut self, kind: &str, id: u32, node: Node<'ir>) -> Result<()> {
        if !ink_is_built_in_metadata(id) {
            return Ok(());
        }
        if let Some(shape) = missed_shape(kind, node.operands().as_slice()) {
            return refuse(format!("attach `!{kind}`"), format!("its node must hold {shape}"));
        }
        self.require_no_null(kind, node)
    }

    fn require_no_null(&mut self, kind: &str, node: Node<'ir>) -> Result<()> {
        let (mut pending, mut seen) = (vec![node], FxHashSet::default());
        while let Some(tuple) = pending.pop() {
            if tuple.class() != MetadataClass::Tuple || self.whole_tuples.contains(&tuple) || !seen.insert(tuple) {
                continue;
            }
            for operand in tuple.operands() {
                match operand {
                    Metadata::Null => return refuse(format!("attach `!{kind}`"), "LLVM expects no `null` inside it"),
                    Metadata::Node(inner) => pending.push(inner),
                    Metadata::String(_) | Metadata::Value(_) => {}
                }
            }
        }
        self.whole_tuples.extend(seen);
        Ok(())
    }
}
