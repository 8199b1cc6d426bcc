//! A type as data, to match on and to make types from.

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;

use super::handles::{Module, Type};
use super::numbers::FloatFormat;
use super::types::TypeKind;
use crate::edit_error::{Result, refuse};
use crate::ffi::{self, Sink, Str, c_string};

unsafe extern "C" {
    fn ink_target_type<'ir>(
        module: Module<'ir>,
        name: Str<'_>,
        types: *const Type<'ir>,
        type_count: usize,
        integers: *const u32,
        integer_count: usize,
        cause: Sink<'_>,
    ) -> Option<Type<'ir>>;
}

/// All that there is to a [`Type`]. [`Type::view`] gives one, and [`Module::make_type`] takes one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeView<'ir> {
    /// `void`.
    Void,
    /// An integer of this many bits.
    Integer(u32),
    /// A floating-point type.
    Float(FloatFormat),
    /// A pointer in this address space.
    Pointer(u32),
    /// An array.
    Array {
        /// The type of its elements.
        element: Type<'ir>,
        /// How many it has.
        length: u64,
    },
    /// A vector.
    Vector {
        /// The type of its lanes.
        element: Type<'ir>,
        /// How many it has; if it is scalable, for each `vscale`.
        length: u32,
        /// Whether its length depends on the processor.
        is_scalable: bool,
    },
    /// A structure whose fields are known.
    Struct {
        /// Its name, which may be empty, if it is unlike other structures with the same fields.
        name: Option<String>,
        /// The types of its fields.
        fields: Vec<Type<'ir>>,
        /// Whether it has no padding.
        is_packed: bool,
    },
    /// A structure of this name whose fields are unknown.
    Opaque(String),
    /// A function's signature.
    Function {
        /// What it returns.
        result: Type<'ir>,
        /// Its fixed parameters.
        parameters: Vec<Type<'ir>>,
        /// Whether it ends in `...`.
        is_variadic: bool,
    },
    /// `target("name", …)`.
    Target {
        /// Its name.
        name: String,
        /// Its type parameters.
        types: Vec<Type<'ir>>,
        /// Its integer parameters.
        integers: Vec<u32>,
    },
    /// `label`.
    Label,
    /// `token`.
    Token,
    /// `metadata`.
    Metadata,
    /// `x86_amx`.
    Amx,
    /// A type that only an earlier LLVM has: `x86_mmx`.
    Other,
}

/// # Safety
/// `text` is null or a C string.
unsafe fn copied(text: *const std::ffi::c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { std::ffi::CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

impl<'ir> Type<'ir> {
    /// The type as a typed view. [`kind`](Self::kind) is quicker, and tells only its sort.
    pub fn view(self) -> TypeView<'ir> {
        use LLVMTypeKind::*;
        if let Some(format) = self.float_format() {
            return TypeView::Float(format);
        }
        let raw = self.raw();
        // SAFETY: each getter is used on its own kind of type, and every index is in range.
        unsafe {
            match self.raw_kind() {
                LLVMIntegerTypeKind => TypeView::Integer(LLVMGetIntTypeWidth(raw)),
                LLVMPointerTypeKind => TypeView::Pointer(LLVMGetPointerAddressSpace(raw)),
                LLVMArrayTypeKind => {
                    TypeView::Array { element: Self::new(LLVMGetElementType(raw)), length: LLVMGetArrayLength2(raw) }
                }
                kind @ (LLVMVectorTypeKind | LLVMScalableVectorTypeKind) => TypeView::Vector {
                    element: self.scalar(),
                    length: LLVMGetVectorSize(raw),
                    is_scalable: kind == LLVMScalableVectorTypeKind,
                },
                LLVMStructTypeKind if LLVMIsOpaqueStruct(raw) != 0 => TypeView::Opaque(copied(LLVMGetStructName(raw))),
                LLVMStructTypeKind => TypeView::Struct {
                    name: (LLVMIsLiteralStruct(raw) == 0).then(|| copied(LLVMGetStructName(raw))),
                    fields: self.members(),
                    is_packed: LLVMIsPackedStruct(raw) != 0,
                },
                LLVMFunctionTypeKind => TypeView::Function {
                    result: Self::new(LLVMGetReturnType(raw)),
                    parameters: self.members(),
                    is_variadic: self.is_variadic(),
                },
                LLVMTargetExtTypeKind => TypeView::Target {
                    name: copied(LLVMGetTargetExtTypeName(raw)),
                    types: (0..LLVMGetTargetExtTypeNumTypeParams(raw))
                        .map(|index| Self::new(LLVMGetTargetExtTypeTypeParam(raw, index)))
                        .collect(),
                    integers: (0..LLVMGetTargetExtTypeNumIntParams(raw))
                        .map(|index| LLVMGetTargetExtTypeIntParam(raw, index))
                        .collect(),
                },
                LLVMLabelTypeKind => TypeView::Label,
                LLVMTokenTypeKind => TypeView::Token,
                LLVMMetadataTypeKind => TypeView::Metadata,
                LLVMX86_AMXTypeKind => TypeView::Amx,
                LLVMVoidTypeKind => TypeView::Void,
                _ => TypeView::Other,
            }
        }
    }

    /// `scalar`, or if this is a vector type, a vector of as many of those.
    pub fn with_scalar(self, scalar: Self) -> Result<Self> {
        match self.view() {
            TypeView::Vector { length, is_scalable, .. } => scalar.vector_of(length, is_scalable),
            _ => Ok(scalar),
        }
    }

    fn vector_of(self, length: u32, is_scalable: bool) -> Result<Self> {
        let fixed = self.vector(length)?;
        // SAFETY: the element and the length suit a fixed vector, and so a scalable one.
        Ok(if is_scalable { unsafe { Self::new(LLVMScalableVectorType(self.raw(), length)) } } else { fixed })
    }
}

impl<'ir> Module<'ir> {
    /// The type that `view` describes. A named structure is a new one, whose name gets a number if it is taken.
    pub fn make_type(self, view: &TypeView<'ir>) -> Result<Type<'ir>> {
        let make = match *view {
            TypeView::Integer(bits) if !(1..=1 << 23).contains(&bits) => {
                return refuse(format!("make `i{bits}`"), "LLVM's integers have 1 to 2²³ bits");
            }
            TypeView::Integer(bits) => return Ok(self.int_type(bits)),
            TypeView::Pointer(address_space) => return Ok(self.pointer_type(address_space)),
            TypeView::Array { element, length } => return element.array(length),
            TypeView::Vector { element, length, is_scalable } => return element.vector_of(length, is_scalable),
            TypeView::Struct { ref name, ref fields, is_packed } => return self.structure(name, fields, is_packed),
            TypeView::Opaque(ref name) => return Ok(self.opaque(name)),
            TypeView::Function { result, ref parameters, is_variadic } => {
                return result.signature(parameters, is_variadic).require_signature();
            }
            TypeView::Target { ref name, ref types, ref integers } => return self.target_type(name, types, integers),
            TypeView::Float(FloatFormat::Half) => LLVMHalfTypeInContext,
            TypeView::Float(FloatFormat::BFloat) => LLVMBFloatTypeInContext,
            TypeView::Float(FloatFormat::Single) => LLVMFloatTypeInContext,
            TypeView::Float(FloatFormat::Double) => LLVMDoubleTypeInContext,
            TypeView::Float(FloatFormat::X87) => LLVMX86FP80TypeInContext,
            TypeView::Float(FloatFormat::Quad) => LLVMFP128TypeInContext,
            TypeView::Float(FloatFormat::DoubleDouble) => LLVMPPCFP128TypeInContext,
            TypeView::Void => LLVMVoidTypeInContext,
            TypeView::Label => LLVMLabelTypeInContext,
            TypeView::Token => LLVMTokenTypeInContext,
            TypeView::Metadata => LLVMMetadataTypeInContext,
            TypeView::Amx => LLVMX86AMXTypeInContext,
            TypeView::Other => return refuse("make a type", "`TypeView::Other` does not say which"),
        };
        // SAFETY: the context is live.
        Ok(unsafe { Type::new(make(self.context())) })
    }

    /// The structure type called `name`, without its `%`.
    pub fn named_struct(self, name: &str) -> Option<Type<'ir>> {
        // SAFETY: the name is a C string.
        let found = unsafe { LLVMGetTypeByName2(self.context(), c_string(name).as_ptr()) };
        // SAFETY: the type is of this context.
        (!found.is_null()).then(|| unsafe { Type::new(found) })
    }

    fn opaque(self, name: &str) -> Type<'ir> {
        // SAFETY: the name is a C string.
        unsafe { Type::new(LLVMStructCreateNamed(self.context(), c_string(name).as_ptr())) }
    }

    fn structure(self, name: &Option<String>, fields: &[Type<'ir>], is_packed: bool) -> Result<Type<'ir>> {
        for field in fields {
            field.require_sized()?;
        }
        let (list, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        // SAFETY: a `Type` is a transparent pointer, and a sized type is a valid field, which cannot hold a new one.
        unsafe {
            let Some(name) = name else {
                return Ok(Type::new(LLVMStructTypeInContext(self.context(), list, count, is_packed.into())));
            };
            let named = self.opaque(name);
            LLVMStructSetBody(named.raw(), list, count, is_packed.into());
            Ok(named)
        }
    }

    /// The type of an unnamed structure with these fields.
    pub fn struct_type(self, fields: &[Type<'ir>]) -> Result<Type<'ir>> {
        self.structure(&None, fields, false)
    }

    fn target_type(self, name: &str, types: &[Type<'ir>], integers: &[u32]) -> Result<Type<'ir>> {
        // LLVM works out the layout of these from their parameters, which it does not check.
        if matches!(name, "spirv.Type" | "spirv.Padding" | "riscv.vector.tuple") || name.starts_with("dx.") {
            return refuse(format!("make `target({name:?})`"), "take it from a value that has it");
        }
        for parameter in types {
            parameter
                .require(parameter.is_sized() || parameter.kind() == TypeKind::Void, "`void` or a type with a size")?;
        }
        let (made, cause) = ffi::with_text(|cause| {
            // SAFETY: both lists are passed with their counts.
            unsafe {
                ink_target_type(
                    self,
                    Str::new(name),
                    types.as_ptr(),
                    types.len(),
                    integers.as_ptr(),
                    integers.len(),
                    cause,
                )
            }
        });
        made.map_or_else(|| refuse(format!("make `target({name:?})`"), cause), Ok)
    }
}
