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
mod function;
mod global;
mod handles;
mod instruction;
mod metadata;
mod module;
mod open_modules;
mod snapshot;
mod source_parameter;
mod types;
mod value;

pub use atomic::{Atomic, AtomicOperation};
pub use attribute::{Access, Attribute, Attributed, Memory, Slot};
pub use constants::demangle;
pub use global::*;
pub(crate) use handles::Brand;
pub use handles::{Block, Call, Function, Global, Instruction, Module, Node, Type, Value};
pub use inkwell::module::Linkage;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{AtomicOrdering, FloatPredicate, GlobalVisibility as Visibility, IntPredicate};
pub use instruction::{Flags, Tail};
pub use metadata::{Location, Metadata};
pub use num_bigint::{BigInt, BigUint};
pub use snapshot::Snapshot;
pub(crate) use snapshot::snapshot;
pub use source_parameter::SourceParameter;
pub use types::TypeKind;
pub(crate) use types::require_type;
pub use value::Use;
pub(crate) use value::globals_in;
