//! Typed debug information.
//!
//! The ways in are [`Module::compile_units`](super::Module::compile_units),
//! [`Function::debug_subprogram`](super::Function::debug_subprogram),
//! [`Global::debug_globals`](super::Global::debug_globals),
//! [`Instruction::debug_location`](super::Instruction::debug_location) and
//! [`Instruction::debug_records`](super::Instruction::debug_records). Without debug information each gives nothing.
//!
//! Several names here, such as [`Type`], are also names in [`ir`](super), so write `debug::Type`.

mod fields;
mod handles;
mod locations;
mod new_types;
mod records;
mod scopes;
mod types;
mod variables;

pub use handles::{
    CompileUnit, Expression, File, GlobalVariable, Label, LexicalBlock, LocalScope, LocalVariable, Location, Scope,
    Subprogram, Type,
};
pub use records::{Assignment, Binding, Record};
pub use scopes::ScopeKind;
pub use types::{Encoding, Enumerator, Member, TypeKind};
