//! To and from inkwell's own values.

use std::mem::ManuallyDrop;

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, BasicValueEnum, FunctionValue, InstructionValue};

use super::attributes::ParameterAttribute;
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Block, Function, Instruction, Module, Slot, Type, TypeKind, Value};

unsafe extern "C" {
    safe fn ink_fingerprint<'ir>(module: Module<'ir>, only: Option<Function<'ir>>) -> u64;
}

/// The module as inkwell sees it. Nothing that is done through it is checked.
///
/// What inkwell erases is freed at once, so a handle to it must not be used again.
pub struct Inkwell<'e, 'ir> {
    editor: &'e Editor<'ir>,
    module: ManuallyDrop<inkwell::module::Module<'e>>,
    is_read_only: bool,
}

impl<'ir> Editor<'ir> {
    /// Opens the module to inkwell. The pass then counts as having changed everything.
    ///
    /// To look and change nothing, use [`read_inkwell`](Self::read_inkwell).
    pub fn inkwell(&mut self) -> Inkwell<'_, 'ir> {
        self.record(Changes::all());
        self.has_used_inkwell = true;
        // inkwell may free what these point to.
        self.after_phis = None;
        self.known_globals.take();
        self.open(false)
    }

    /// Lets `read` look at the module through inkwell. That counts as no change, and every analysis stays.
    ///
    /// `read` must change nothing, though inkwell's types would let it. With `verify_each`, and so in the test kit, a
    /// pass that does fails. inkwell's values cannot leave `read`; [`Module::import_value`] makes handles of them.
    pub fn read_inkwell<T>(&self, read: impl for<'e> FnOnce(&'e Inkwell<'e, 'ir>) -> T) -> T {
        let fingerprint = || self.watches_reads.then(|| ink_fingerprint(self.module, self.only_function()));
        let before = fingerprint();
        let result = read(&self.open(true));
        if fingerprint() != before {
            self.has_edited_in_read.set(true);
        }
        result
    }

    fn open(&self, is_read_only: bool) -> Inkwell<'_, 'ir> {
        // SAFETY: the module outlives the borrow, and the wrapper is never dropped, which would free it.
        let module = ManuallyDrop::new(unsafe { inkwell::module::Module::new(self.module.raw()) });
        Inkwell { module, editor: self, is_read_only }
    }
}

impl<'e, 'ir> Inkwell<'e, 'ir> {
    /// The module.
    pub fn module(&self) -> &inkwell::module::Module<'e> {
        &self.module
    }

    /// The same function.
    pub fn function(&self, function: Function<'ir>) -> Result<FunctionValue<'e>> {
        self.editor.require_live(function)?;
        // SAFETY: the value is a live function.
        unsafe { FunctionValue::new(function.raw()) }.ok_or_else(|| EditError::Erased { value: function.name() })
    }

    /// The same block.
    pub fn block(&self, block: Block<'ir>) -> Result<BasicBlock<'e>> {
        self.editor.require_live(block)?;
        // SAFETY: the value is a live block.
        unsafe { BasicBlock::new(block.raw_block()) }.ok_or_else(|| EditError::Erased { value: block.name() })
    }

    /// The same instruction.
    pub fn instruction(&self, instruction: impl Into<Instruction<'ir>>) -> Result<InstructionValue<'e>> {
        let instruction = instruction.into();
        self.editor.require_live(instruction)?;
        // SAFETY: the value is a live instruction.
        Ok(unsafe { InstructionValue::new(instruction.raw()) })
    }

    /// The same value. inkwell has no form for `void`, labels, tokens and target types.
    pub fn value(&self, value: impl Into<Value<'ir>>) -> Result<BasicValueEnum<'e>> {
        let value = value.into();
        self.editor.require_live(value)?;
        let is_basic = !matches!(value.ty().kind(), TypeKind::Void | TypeKind::Function | TypeKind::Other);
        value.ty().require(is_basic, "a type that inkwell knows")?;
        // SAFETY: the value is live and has one of inkwell's basic types.
        Ok(unsafe { BasicValueEnum::new(value.raw()) })
    }

    /// A builder just before `anchor`, with its debug location.
    pub fn builder_before(&self, anchor: impl Into<Instruction<'ir>>) -> Result<Builder<'e>> {
        let anchor = anchor.into();
        if self.is_read_only {
            return refuse("build inside `read_inkwell`", "that is only for reading; use `edit().inkwell()`");
        }
        self.editor.require_editable(anchor)?;
        // SAFETY: the anchor is live, and inkwell frees the builder.
        let builder = unsafe { Builder::new(LLVMCreateBuilderInContext(self.editor.module.context())) };
        builder.position_before(&self.instruction(anchor)?);
        Ok(builder)
    }
}

impl<'ir> Module<'ir> {
    fn foreign(self, thing: String) -> EditError {
        EditError::OtherContext { thing, module: self.name() }
    }

    /// A handle for an inkwell type. One from another `Context` is an error.
    pub fn import_type(self, ty: &impl AsTypeRef) -> Result<Type<'ir>> {
        // SAFETY: an inkwell type is live; the handle is returned only if it is of this context.
        let ty = unsafe { Type::new(ty.as_type_ref()) };
        if ty.context() == self.context() { Ok(ty) } else { Err(self.foreign(format!("the type `{ty}`"))) }
    }

    /// A handle for an inkwell value. One from another `Context` or module is an error.
    pub fn import_value(self, value: &impl AsValueRef) -> Result<Value<'ir>> {
        // SAFETY: an inkwell value is live; the handle is returned only if it is of this module.
        let value = unsafe { Value::new(value.as_value_ref()) };
        // SAFETY: the value is an instruction. Unlike ours, inkwell's may be in no block, and its block in no function.
        let is_loose = |it: Instruction<'_>| unsafe {
            let block = LLVMGetInstructionParent(it.raw());
            block.is_null() || LLVMGetBasicBlockParent(block).is_null()
        };
        if value.as_instruction().is_some_and(is_loose) {
            return refuse(format!("import `{value}`"), "it is in no function");
        }
        let home = foreign_home(value, self);
        if value.ty().context() != self.context() {
            let origin = home.map(|home| format!(" of module `{}`", home.name())).unwrap_or_default();
            return Err(self.foreign(format!("the value `{value:?}`{origin}")));
        }
        match home {
            Some(home) => {
                Err(EditError::OtherModule { value: value.describe(), owner: home.name(), module: self.name() })
            }
            None => Ok(value),
        }
    }
}

/// A module other than `module` that `value`, or a global inside it, belongs to.
fn foreign_home<'ir>(value: Value<'ir>, module: Module<'ir>) -> Option<Module<'ir>> {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![value];
    while let Some(part) = pending.pop() {
        match part.outermost() {
            Some(global) if global.parent() != Some(module) => return global.parent(),
            Some(_) => {}
            None => pending.extend(part.operands().filter(|&operand| seen.insert(operand))),
        }
    }
    None
}

impl<'ir> Editor<'ir> {
    /// Declares `name` as the module `source` has it, attributes included. One from another `Context` is an error.
    pub fn declare_from(&mut self, source: &inkwell::module::Module<'_>, name: &str) -> Result<Function<'ir>> {
        // SAFETY: the module outlives this call, and only a type of our own context is kept from it.
        let source = unsafe { Module::of(source) };
        if source.context() != self.module.context() {
            return Err(self.module.foreign(format!("the module `{}`", source.name())));
        }
        let Some(original) = source.function(name) else {
            return refuse(format!("declare `{name}`"), format!("module `{}` has no such function", source.name()));
        };
        let is_new = self.module.function(name).is_none();
        let declared = self.declare(name, original.signature())?;
        if is_new {
            self.set_calling_convention(declared, original.calling_convention())?;
            for slot in [Slot::Result, Slot::Function] {
                for attribute in original.attributes().all(slot) {
                    self.add_attribute(declared.attributes(), slot, attribute)?;
                }
            }
            let all = ParameterAttribute::all_of(original, 0..original.parameters().len());
            self.add_parameter_attributes(declared.attributes(), &all)?;
        }
        Ok(declared)
    }
}
