//! What a clone's `DISubprogram` says.
//!
//! Copying the body has already given the clone a subprogram of its own, and pointed every scope,
//! location and variable at it. That copy still has the original's linkage name, declaration and type.

use std::ffi::c_void;
use std::ptr::null_mut;

use inkwell::llvm_sys::core::{LLVMGetFirstInstruction, LLVMMDStringInContext2};
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};
use rustc_hash::FxHashMap;

use super::parameter::{DebugType, NewParameter};
use crate::edit_error::Result;
use crate::ir::{Function, Metadata, Module, Node, Type};

#[repr(C)]
struct Parts<'ir> {
    linkage_name: LLVMMetadataRef,
    ty: Option<Node<'ir>>,
    declaration: Option<Node<'ir>>,
    retained: Option<Node<'ir>>,
}

type VisitVariable<'ir> = unsafe extern "C" fn(*mut c_void, Option<Node<'ir>>, u32);

unsafe extern "C" {
    fn ink_subprogram_parts(subprogram: Node<'_>) -> Parts<'_>;
    fn ink_subprogram_with<'ir>(subprogram: Node<'ir>, parts: Parts<'ir>) -> Node<'ir>;
    fn ink_subroutine_types(subroutine: Node<'_>) -> Option<Node<'_>>;
    fn ink_subroutine_with<'ir>(subroutine: Node<'ir>, types: Node<'ir>) -> Node<'ir>;
    fn ink_pointer_type(builder: LLVMDIBuilderRef, target: Node<'_>, bits: u64, space: i64) -> LLVMMetadataRef;
    fn ink_visit_variables<'ir>(function: Function<'ir>, state: *mut c_void, visit: VisitVariable<'ir>);
}

const DW_ATE_FLOAT: u32 = 4;
const DW_ATE_SIGNED: u32 = 5;
const DW_ATE_UNSIGNED: u32 = 7;

/// The variables that a function describes.
struct Variables<'ir> {
    subprogram: Node<'ir>,
    any: bool,
    last_argument: u32,
}

impl<'ir> Variables<'ir> {
    /// `function` has `subprogram`.
    fn of(function: Function<'ir>, subprogram: Node<'ir>) -> Self {
        unsafe extern "C" fn visit<'ir>(state: *mut c_void, owner: Option<Node<'ir>>, argument: u32) {
            // SAFETY: the state is the `Variables` below.
            let found = unsafe { &mut *state.cast::<Variables<'ir>>() };
            found.any = true;
            if owner == Some(found.subprogram) {
                found.last_argument = found.last_argument.max(argument);
            }
        }
        let mut found = Self { subprogram, any: false, last_argument: 0 };
        // SAFETY: the function has a subprogram, and the state outlives the call.
        unsafe { ink_visit_variables(function, (&raw mut found).cast(), visit) };
        found
    }
}

/// Writes debug information for clones, sharing the types among them.
pub(super) struct Describer<'ir> {
    module: Module<'ir>,
    builder: LLVMDIBuilderRef,
    types: FxHashMap<(DebugType, Type<'ir>), Node<'ir>>,
}

impl<'ir> Describer<'ir> {
    pub(super) fn new(module: Module<'ir>) -> Self {
        // SAFETY: the module outlives the builder, which `drop` frees. Nothing made with it needs finalizing.
        Self { module, builder: unsafe { LLVMCreateDIBuilder(module.raw()) }, types: FxHashMap::default() }
    }

    /// Makes the subprogram of a fresh clone speak of the clone.
    pub(super) fn describe_clone(&mut self, clone: Function<'ir>, appended: &[NewParameter<'ir>]) -> Result<()> {
        let Some(subprogram) = clone.subprogram() else { return Ok(()) };
        // SAFETY: a function's `!dbg` is a subprogram.
        let old_type = unsafe { ink_subprogram_parts(subprogram) }.ty;
        self.describe_parameters(clone, appended)?;
        let name = clone.name_bytes();
        // SAFETY: so is its declaration, and the name is copied.
        unsafe {
            let rename = |parts: Parts<'ir>| match parts.linkage_name.is_null() {
                true => parts,
                false => Parts {
                    linkage_name: LLVMMDStringInContext2(self.module.context(), name.as_ptr().cast(), name.len()),
                    ..parts
                },
            };
            let mut parts = rename(ink_subprogram_parts(subprogram));
            // DWARF takes a method's linkage name and parameters from its declaration. Both change at
            // once: LLVM keeps one declaration for each linkage name, and would hand back the first.
            parts.declaration = parts.declaration.map(|declaration| {
                let declared = rename(ink_subprogram_parts(declaration));
                ink_subprogram_with(
                    declaration,
                    if parts.ty == old_type { declared } else { Parts { ty: parts.ty, ..declared } },
                )
            });
            ink_subprogram_with(subprogram, parts);
        }
        Ok(())
    }

    /// Describes the last parameters of `function`, unless it has line tables only.
    pub(super) fn describe_parameters(
        &mut self,
        function: Function<'ir>,
        appended: &[NewParameter<'ir>],
    ) -> Result<()> {
        let (Some(subprogram), Some(entry)) = (function.subprogram(), function.entry()) else { return Ok(()) };
        let variables = Variables::of(function, subprogram);
        // LLVM's `check-debugify` takes each variable's name for an index, and crashes on any other.
        if !variables.any || self.module.named_metadata("llvm.debugify").is_some() {
            return Ok(());
        }
        let mut number = variables.last_argument;
        let values = function.parameters().skip(function.parameters().len() - appended.len());
        for (parameter, value) in appended.iter().zip(values) {
            let Some((name, ty)) = &parameter.variable else { continue };
            let ty = self.node_for(ty, parameter.ty);
            // IR parameters are no guide: an `sret` adds one and an empty struct drops one.
            number = number.max(self.append_to_type(subprogram, ty)?) + 1;
            // SAFETY: the scope is a subprogram, the type a `DIType`, and the entry block has an instruction.
            unsafe {
                let (scope, line) = (subprogram.raw(), LLVMDISubprogramGetLine(subprogram.raw()));
                let (file, flags) = (LLVMDIScopeGetFile(scope), LLVMDIFlagArtificial);
                let (text, size) = (name.as_ptr().cast(), name.len());
                let variable = LLVMDIBuilderCreateParameterVariable(
                    self.builder,
                    scope,
                    text,
                    size,
                    number,
                    file,
                    line,
                    ty.raw(),
                    0,
                    flags,
                );
                let location = LLVMDIBuilderCreateDebugLocation(self.module.context(), line, 0, scope, null_mut());
                let as_it_is = LLVMDIBuilderCreateExpression(self.builder, null_mut(), 0);
                let first = LLVMGetFirstInstruction(entry.raw_block());
                LLVMDIBuilderInsertDbgValueRecordBefore(self.builder, value.raw(), variable, as_it_is, location, first);
                self.retain(subprogram, Node::new(variable))?;
            }
        }
        Ok(())
    }

    /// Adds a parameter to the type of `subprogram`. Returns how many it had.
    fn append_to_type(&self, subprogram: Node<'ir>, parameter: Node<'ir>) -> Result<u32> {
        // SAFETY: the node is a subprogram, whose type is a subroutine type.
        unsafe {
            let parts = ink_subprogram_parts(subprogram);
            let Some(subroutine) = parts.ty else { return Ok(0) };
            let mut types: Vec<_> = ink_subroutine_types(subroutine).into_iter().flat_map(Node::operands).collect();
            if types.is_empty() {
                types.push(Metadata::Null);
            }
            // The result comes first, and a null after it stands for `...`.
            let place = types.len() - usize::from(types.len() > 1 && types.last() == Some(&Metadata::Null));
            types.insert(place, Metadata::Node(parameter));
            let ty = Some(ink_subroutine_with(subroutine, self.module.node(types)?));
            ink_subprogram_with(subprogram, Parts { ty, ..parts });
            Ok(place as u32 - 1)
        }
    }

    /// Lists `variable` where the subprogram lists its others, so that it outlives optimization as they do.
    fn retain(&self, subprogram: Node<'ir>, variable: Node<'ir>) -> Result<()> {
        // SAFETY: the node is a subprogram.
        let parts = unsafe { ink_subprogram_parts(subprogram) };
        if let Some(retained) = parts.retained.map(Node::operands).filter(|list| list.len() > 0) {
            let retained = Some(self.module.node(retained.chain([Metadata::Node(variable)]))?);
            // SAFETY: as above.
            unsafe { ink_subprogram_with(subprogram, Parts { retained, ..parts }) };
        }
        Ok(())
    }

    fn node_for(&mut self, ty: &DebugType, parameter: Type<'ir>) -> Node<'ir> {
        let key = (ty.clone(), parameter);
        if let Some(&node) = self.types.get(&key) {
            return node;
        }
        let node = self.build(ty, self.module.size_of(parameter).unwrap_or(0) * 8);
        *self.types.entry(key).or_insert(node)
    }

    fn build(&self, ty: &DebugType, pointer_bits: u64) -> Node<'ir> {
        // SAFETY: names are passed with their lengths, and every inner node is a `DIType`.
        unsafe {
            let basic = |name: &str, bits: u32, encoding| {
                LLVMDIBuilderCreateBasicType(
                    self.builder,
                    name.as_ptr().cast(),
                    name.len(),
                    bits.into(),
                    encoding,
                    LLVMDIFlagZero,
                )
            };
            Node::new(match ty {
                DebugType::Unsigned(name, bits) => basic(name, *bits, DW_ATE_UNSIGNED),
                DebugType::Signed(name, bits) => basic(name, *bits, DW_ATE_SIGNED),
                DebugType::Float(name, bits) => basic(name, *bits, DW_ATE_FLOAT),
                DebugType::Array(element, length) => {
                    let element = self.build(element, pointer_bits).raw();
                    let bits = LLVMDITypeGetSizeInBits(element).saturating_mul((*length).into());
                    let mut range = LLVMDIBuilderGetOrCreateSubrange(self.builder, 0, (*length).into());
                    LLVMDIBuilderCreateArrayType(self.builder, bits, 0, element, &mut range, 1)
                }
                DebugType::Pointer(target, space) => {
                    let target = self.build(target, pointer_bits);
                    ink_pointer_type(self.builder, target, pointer_bits, space.map_or(-1, i64::from))
                }
            })
        }
    }
}

impl Drop for Describer<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours.
        unsafe { LLVMDisposeDIBuilder(self.builder) }
    }
}
