//! Read-only handles to IR.
//!
//! A handle is `Copy`, accepts any valid IR, and carries the lifetime `'ir` of one pass run, which
//! it cannot leave. It stays readable for the whole run, even once erased. Every iterator here is
//! a snapshot, so a pass may edit while it iterates.

// The safety of this module rests on one invariant: a handle points to a live LLVM object of its
// class. Handles come only from LLVM's getters, and the editor frees nothing until the pass ends.

mod atomic;
mod attribute;
mod constants;
pub mod debug;
mod expression;
mod flags;
mod function;
mod global;
mod handles;
mod instruction;
mod layout;
mod memory_effects;
mod metadata;
mod module;
mod numbers;
mod open_modules;
pub(crate) mod operations;
mod parts;
mod predicate;
mod printer;
mod snapshot;
mod source_parameter;
mod type_view;
mod types;
mod value;
mod value_kind;
mod views;

pub use atomic::{Atomic, AtomicOperation};
pub use attribute::{Attribute, Attributed, Slot};
pub use constants::{demangle, is_library_name};
pub use expression::Expression;
pub use flags::Flags;
pub use global::*;
pub(crate) use handles::Brand;
pub use handles::{Block, Call, Function, Global, Instruction, Module, Node, Type, Value};
pub use inkwell::module::Linkage;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{AtomicOrdering, FloatPredicate, GlobalVisibility as Visibility, IntPredicate};
pub use instruction::Tail;
pub use memory_effects::{Access, Memory};
pub use metadata::{Location, Metadata};
pub use num_bigint::{BigInt, BigUint};
pub use numbers::{FloatConstant, FloatFormat, IntConstant};
pub use parts::Part;
pub use predicate::Predicate;
pub use printer::Printer;
pub use snapshot::Snapshot;
pub use source_parameter::SourceParameter;
pub use type_view::TypeView;
pub use types::TypeKind;
pub(crate) use types::require_type;
pub use value::Use;
pub(crate) use value::globals_in;
pub use value_kind::{Aggregate, Parameter, SignedPointer, ValueKind};
pub use views::*;
