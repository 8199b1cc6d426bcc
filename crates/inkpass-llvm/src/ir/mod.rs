//! Read-only handles to IR.
//!
//! A handle is `Copy`, accepts any valid IR, and carries the lifetime `'ir` of one pass run, which
//! it cannot leave. It stays readable for the whole run, even once erased. Every iterator here is
//! a snapshot, so a pass may edit while it iterates.

// The safety of this module rests on one invariant: a handle points to a live LLVM object of its
// class. Handles come only from LLVM's getters, and the editor frees nothing until the pass ends.

/// Declares a handle that is a narrower kind of `$base`.
macro_rules! subclass {
    ($(#[$doc:meta])* $name:ident: $base:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name<'ir>(pub(crate) $base<'ir>);

        impl<'ir> std::ops::Deref for $name<'ir> {
            type Target = $base<'ir>;
            fn deref(&self) -> &$base<'ir> {
                &self.0
            }
        }

        impl<'ir> From<$name<'ir>> for Value<'ir> {
            fn from(handle: $name<'ir>) -> Self {
                Value::from(handle.0)
            }
        }

        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}

mod atomic;
mod attribute;
mod constants;
mod function;
mod instruction;
mod metadata;
mod module;
mod open_modules;
mod source_parameter;
mod types;
mod value;

pub use atomic::{Atomic, AtomicOperation};
pub use attribute::{Access, Attribute, Attributed, Memory, Slot};
pub use constants::demangle;
pub use function::{Block, Function, Global};
pub use inkwell::module::Linkage;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{AtomicOrdering, FloatPredicate, GlobalVisibility as Visibility, IntPredicate};
pub use instruction::{Call, Flags, Instruction, Tail};
pub use metadata::{Location, Metadata, Node};
pub use module::Module;
pub use source_parameter::SourceParameter;
pub use types::{Type, TypeKind};
pub(crate) use value::globals_in;
pub use value::{Use, Value};

/// Makes `'ir` invariant, so that handles of two runs cannot mix, and keeps handles on their thread.
pub(crate) type Brand<'ir> = std::marker::PhantomData<*mut &'ir ()>;

/// The iterator that views return: a copy of a list, which later edits do not disturb.
pub type Snapshot<T> = std::vec::IntoIter<T>;

fn snapshot<T>(items: impl Iterator<Item = T>) -> Snapshot<T> {
    Vec::from_iter(items).into_iter()
}
