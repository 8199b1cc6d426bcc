use std::fmt;

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMContextRef;

use super::handles::{Type, Value};
use crate::edit_error::{EditError, Result};
use crate::ffi;

/// What sort of type a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// `void`.
    Void,
    /// An integer of any width.
    Integer,
    /// Any floating-point type.
    Float,
    /// A pointer in any address space.
    Pointer,
    /// An array.
    Array,
    /// A vector, fixed or scalable.
    Vector,
    /// A structure.
    Struct,
    /// A function's signature.
    Function,
    /// A label, token, metadata or target type.
    Other,
}

impl<'ir> Type<'ir> {
    pub(crate) fn context(self) -> LLVMContextRef {
        // SAFETY: every type has a context.
        unsafe { LLVMGetTypeContext(self.raw()) }
    }

    pub(crate) fn raw_kind(self) -> LLVMTypeKind {
        // SAFETY: every type has a kind.
        unsafe { LLVMGetTypeKind(self.raw()) }
    }

    /// What sort of type this is.
    pub fn kind(self) -> TypeKind {
        use LLVMTypeKind::*;
        match self.raw_kind() {
            LLVMVoidTypeKind => TypeKind::Void,
            LLVMIntegerTypeKind => TypeKind::Integer,
            LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind => TypeKind::Float,
            LLVMX86_FP80TypeKind | LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => TypeKind::Float,
            LLVMPointerTypeKind => TypeKind::Pointer,
            LLVMArrayTypeKind => TypeKind::Array,
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind => TypeKind::Vector,
            LLVMStructTypeKind => TypeKind::Struct,
            LLVMFunctionTypeKind => TypeKind::Function,
            _ => TypeKind::Other,
        }
    }

    pub(crate) fn is_metadata(self) -> bool {
        self.raw_kind() == LLVMTypeKind::LLVMMetadataTypeKind
    }

    /// The width of an integer type.
    pub fn int_bits(self) -> Option<u32> {
        // SAFETY: the type is an integer.
        (self.kind() == TypeKind::Integer).then(|| unsafe { LLVMGetIntTypeWidth(self.raw()) })
    }

    /// The address space of a pointer type.
    pub fn address_space(self) -> Option<u32> {
        // SAFETY: the type is a pointer.
        (self.kind() == TypeKind::Pointer).then(|| unsafe { LLVMGetPointerAddressSpace(self.raw()) })
    }

    /// The element of an array or vector type.
    pub fn element(self) -> Option<Self> {
        let has_one = matches!(self.kind(), TypeKind::Array | TypeKind::Vector);
        // SAFETY: the type has an element type.
        has_one.then(|| unsafe { Self::new(LLVMGetElementType(self.raw())) })
    }

    /// The element of a vector type, and any other type itself.
    pub fn scalar(self) -> Self {
        self.element().filter(|_| self.kind() == TypeKind::Vector).unwrap_or(self)
    }

    /// What a function type returns.
    pub fn result(self) -> Option<Self> {
        // SAFETY: the type is a function's.
        (self.kind() == TypeKind::Function).then(|| unsafe { Self::new(LLVMGetReturnType(self.raw())) })
    }

    /// The fixed parameters of a function type, or the fields of a structure. Empty for other types.
    pub fn members(self) -> Vec<Self> {
        // SAFETY: each getter is used on its own kind of type, with room for what it writes.
        unsafe {
            let mut members;
            match self.kind() {
                TypeKind::Function => {
                    members = vec![self; LLVMCountParamTypes(self.raw()) as usize];
                    LLVMGetParamTypes(self.raw(), members.as_mut_ptr().cast());
                }
                TypeKind::Struct => {
                    members = vec![self; LLVMCountStructElementTypes(self.raw()) as usize];
                    LLVMGetStructElementTypes(self.raw(), members.as_mut_ptr().cast());
                }
                _ => members = Vec::new(),
            }
            members
        }
    }

    /// Whether this is a function type that ends in `...`.
    pub fn is_variadic(self) -> bool {
        // SAFETY: the type is a function's.
        self.kind() == TypeKind::Function && unsafe { LLVMIsFunctionVarArg(self.raw()) } != 0
    }

    /// Whether values of this type have a size in memory.
    pub fn is_sized(self) -> bool {
        // SAFETY: any type may be asked.
        unsafe { LLVMTypeIsSized(self.raw()) != 0 }
    }

    pub(crate) fn require(self, holds: bool, wanted: &'static str) -> Result<Self> {
        if holds { Ok(self) } else { Err(EditError::WrongKindOfType { found: self.to_string(), wanted }) }
    }

    pub(crate) fn require_sized(self) -> Result<Self> {
        self.require(self.is_sized(), "a type with a size")
    }

    /// Checks that this is a function type that a function or call can have.
    pub(crate) fn require_signature(self) -> Result<Self> {
        use LLVMTypeKind::*;
        let result = self.require(self.kind() == TypeKind::Function, "a function type")?.result().unwrap_or(self);
        let is_result = !matches!(result.raw_kind(), LLVMFunctionTypeKind | LLVMLabelTypeKind | LLVMMetadataTypeKind);
        result.require(is_result, "a type that a function can return")?;
        for parameter in self.members() {
            parameter.require_passable()?;
        }
        Ok(self)
    }

    pub(crate) fn require_passable(self) -> Result<Self> {
        use LLVMTypeKind::*;
        let is_passable = !matches!(self.raw_kind(), LLVMVoidTypeKind | LLVMFunctionTypeKind | LLVMLabelTypeKind);
        self.require(is_passable, "a type that an operand can have")
    }

    /// The type of an array of `length` of these.
    pub fn array(self, length: u64) -> Result<Self> {
        // SAFETY: a sized type is a valid element.
        Ok(unsafe { Self::new(LLVMArrayType2(self.require_sized()?.raw(), length)) })
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        self.signature(parameters, false)
    }

    /// The type of a function that returns this type and ends in `...`.
    pub fn variadic_function(self, parameters: &[Self]) -> Self {
        self.signature(parameters, true)
    }

    pub(crate) fn signature(self, parameters: &[Self], variadic: bool) -> Self {
        let (list, count) = (parameters.as_ptr().cast_mut().cast(), parameters.len() as u32);
        // SAFETY: a `Type` is a transparent pointer. The verifier rejects parameter types that make no sense.
        unsafe { Self::new(LLVMFunctionType(self.raw(), list, count, variadic.into())) }
    }

    /// `poison` of this type.
    pub fn poison(self) -> Value<'ir> {
        // SAFETY: LLVM makes one for any type.
        unsafe { Value::new(LLVMGetPoison(self.raw())) }
    }
}

pub(crate) fn require_type<'ir>(value: Value<'ir>, wanted: Type<'ir>) -> Result<()> {
    if value.ty() == wanted {
        return Ok(());
    }
    Err(EditError::WrongType { value: value.describe(), found: value.ty().to_string(), wanted: wanted.to_string() })
}

/// The type as LLVM prints it.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any type prints, into a string that is ours to free.
        f.write_str(&unsafe { ffi::take_message(LLVMPrintTypeToString(self.raw())) })
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
