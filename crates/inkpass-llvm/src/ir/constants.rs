//! Reading and making constant data, and the types that it has.

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;

use super::handles::{Global, Module, Type, Value};
use super::metadata::Metadata;
use super::types::{TypeKind, require_type};
use crate::edit_error::{EditError, Result, refuse};
use crate::ffi::{self, Sink, Str};

unsafe extern "C" {
    fn ink_strip_constant_offsets<'ir>(module: Module<'ir>, pointer: Value<'ir>, bytes: &mut i64) -> Value<'ir>;
    fn ink_constant_string(pointer: Value<'_>, to: Sink<'_>) -> bool;
    safe fn ink_is_library_name(name: Str<'_>) -> bool;
    safe fn ink_demangle(name: Str<'_>, to: Sink<'_>);
}

/// Whether LLVM knows a function of the C or C++ library by this symbol, on any target.
pub fn is_library_name(name: &str) -> bool {
    ink_is_library_name(Str::new(name))
}

/// A C++ or Rust symbol as its source spells it. Any other name stays as it is.
pub fn demangle(name: &str) -> String {
    // LLVM's demangler recurses on the name's nesting.
    const LONGEST: usize = 8192;
    if name.len() > LONGEST { name.to_owned() } else { ffi::with_text(|to| ink_demangle(Str::new(name), to)).1 }
}

impl<'ir> Value<'ir> {
    /// Whether the value is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        // SAFETY: any value may be asked.
        unsafe { LLVMIsUndef(self.raw()) != 0 }
    }

    /// One field or element of a constant structure, array or vector.
    pub fn constant_element(self, index: u32) -> Option<Self> {
        let has_elements = matches!(self.ty().kind(), TypeKind::Struct | TypeKind::Array | TypeKind::Vector);
        if !self.is_constant() || !has_elements {
            return None;
        }
        // SAFETY: the value is a constant aggregate or vector, and LLVM checks the index.
        unsafe { Self::maybe(LLVMGetAggregateElement(self.raw(), index)) }
    }

    /// The text, up to its NUL, that a pointer into a constant variable points to.
    pub fn constant_string(self) -> Option<Vec<u8>> {
        self.ty().address_space()?;
        let mut text = Vec::new();
        // SAFETY: the value is a pointer.
        unsafe { ink_constant_string(self, Sink::new(&mut text)) }.then_some(text)
    }
}

impl Global<'_> {
    /// Whether it is a variable that is never written: `constant` in the IR.
    ///
    /// That is [`Variable::is_constant`](crate::edit::Variable::is_constant) when one is added. [`Value::is_constant`] is
    /// about the address, and holds for every global.
    pub fn is_read_only(self) -> bool {
        // SAFETY: the global is a variable.
        self.is_a(LLVMIsAGlobalVariable).is_some_and(|it| unsafe { LLVMIsGlobalConstant(it.raw()) } != 0)
    }

    /// The alignment in bytes that a function or variable states.
    pub fn alignment(self) -> Option<u32> {
        // SAFETY: the global is a function or a variable.
        let stated = self
            .is_a(LLVMIsAGlobalVariable)
            .or(self.is_a(LLVMIsAFunction))
            .map(|it| unsafe { LLVMGetAlignment(it.raw()) });
        stated.filter(|&bytes| bytes != 0)
    }
}

impl<'ir> Type<'ir> {
    /// The number of elements of an array, or of a vector of fixed length.
    pub fn length(self) -> Option<u64> {
        match self.raw_kind() {
            // SAFETY: each getter is used on its own kind of type.
            LLVMTypeKind::LLVMArrayTypeKind => Some(unsafe { LLVMGetArrayLength2(self.raw()) }),
            // SAFETY: as above.
            LLVMTypeKind::LLVMVectorTypeKind => Some(unsafe { LLVMGetVectorSize(self.raw()) }.into()),
            _ => None,
        }
    }

    /// The type of a vector of `length` of these integers, floats or pointers.
    pub fn vector(self, length: u32) -> Result<Self> {
        let is_element = matches!(self.kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer);
        self.require(is_element, "an integer, floating-point or pointer type")?;
        if length == 0 {
            return refuse(format!("make a vector of 0 `{self}`"), "it needs an element");
        }
        // SAFETY: the element and the length are valid.
        Ok(unsafe { Self::new(LLVMVectorType(self.raw(), length)) })
    }

    /// The constant of this structure, array or vector type that has these fields or elements.
    pub fn constant(self, elements: &[Value<'ir>]) -> Result<Value<'ir>> {
        let members = self.members();
        let count =
            if self.kind() == TypeKind::Struct && self.is_sized() { Some(members.len() as u64) } else { self.length() };
        self.require(count.is_some(), "a structure, array or vector type")?;
        if count != Some(elements.len() as u64) {
            return refuse(format!("make a `{self}`"), format!("{} elements were given", elements.len()));
        }
        for (index, &element) in elements.iter().enumerate() {
            require_type(element, self.element().unwrap_or_else(|| members[index]))?;
            if !element.is_constant() {
                return Err(EditError::NotConstant { value: element.describe() });
            }
        }
        let list = elements.as_ptr().cast_mut().cast();
        // SAFETY: the elements are constants of the right number and types.
        Ok(unsafe {
            Value::new(match (self.kind(), self.element()) {
                (TypeKind::Array, Some(element)) => LLVMConstArray2(element.raw(), list, elements.len() as u64),
                (TypeKind::Vector, _) => LLVMConstVector(list, elements.len() as u32),
                _ => LLVMConstNamedStruct(self.raw(), list, elements.len() as u32),
            })
        })
    }
}

impl<'ir> Module<'ir> {
    /// `half`.
    pub fn f16_type(self) -> Type<'ir> {
        // SAFETY: the context is live.
        unsafe { Type::new(LLVMHalfTypeInContext(self.context())) }
    }

    /// The constant array of `i8` that holds just `bytes`.
    pub fn byte_array(self, bytes: &[u8]) -> Value<'ir> {
        // SAFETY: the bytes are passed with their length, and copied.
        unsafe { Value::new(LLVMConstStringInContext2(self.context(), bytes.as_ptr().cast(), bytes.len(), 1)) }
    }

    /// The constant array of `i8` that holds `text` and a NUL.
    pub fn c_string(self, text: impl AsRef<[u8]>) -> Value<'ir> {
        let text = text.as_ref();
        // SAFETY: the text is passed with its length, and copied.
        unsafe { Value::new(LLVMConstStringInContext2(self.context(), text.as_ptr().cast(), text.len(), 0)) }
    }

    /// The pointer that `pointer` is computed from by casts and constant offsets, and the sum of those in bytes.
    pub fn strip_constant_offsets(self, pointer: Value<'ir>) -> (Value<'ir>, i64) {
        let mut bytes = 0;
        if pointer.ty().address_space().is_none() {
            return (pointer, bytes);
        }
        // SAFETY: the value is a pointer.
        (unsafe { ink_strip_constant_offsets(self, pointer, &mut bytes) }, bytes)
    }

    /// The value of the entry of `!llvm.module.flags` that is called `name`.
    pub fn flag(self, name: &str) -> Option<Metadata<'ir, 'ir>> {
        self.named_metadata("llvm.module.flags")?.into_iter().find_map(|flag| match *flag.operands().as_slice() {
            [_, Metadata::String(key), value] if key == name.as_bytes() => Some(value),
            _ => None,
        })
    }
}
