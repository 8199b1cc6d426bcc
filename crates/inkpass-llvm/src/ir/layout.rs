//! What the module's data layout says about types.

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::target::*;
use rustc_hash::FxHashSet;

use super::handles::{Module, Type};
use super::types::TypeKind;

unsafe extern "C" {
    safe fn ink_index_bits(module: Module<'_>, address_space: u32) -> u32;
    safe fn ink_alloca_address_space(module: Module<'_>) -> u32;
    safe fn ink_is_legal_integer(module: Module<'_>, bits: u32) -> bool;
}

/// LLVM ends the process when asked for the fixed size of anything that holds a scalable vector.
fn has_fixed_size(ty: Type<'_>) -> bool {
    if matches!(ty.kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer) {
        return true;
    }
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(part) = pending.pop() {
        let is_scalable = part.raw_kind() == LLVMTypeKind::LLVMScalableVectorTypeKind;
        if !part.is_sized() || is_scalable || part.kind() == TypeKind::Other {
            return false;
        }
        pending.extend(part.element().into_iter().chain(part.members()).filter(|&inner| seen.insert(inner)));
    }
    true
}

impl<'ir> Module<'ir> {
    fn layout(self) -> LLVMTargetDataRef {
        // SAFETY: every module has a data layout.
        unsafe { LLVMGetModuleDataLayout(self.raw()) }
    }

    /// The bytes that a value of type `ty` takes in memory, padding included, if that is fixed.
    pub fn size_of(self, ty: Type<'ir>) -> Option<u64> {
        // SAFETY: the type has a fixed size.
        has_fixed_size(ty).then(|| unsafe { LLVMABISizeOfType(self.layout(), ty.raw()) })
    }

    /// The bytes that a load or store of `ty` touches, if that is fixed: 10 for an `x86_fp80`, whose size is 16.
    pub fn store_size_of(self, ty: Type<'ir>) -> Option<u64> {
        // SAFETY: the type has a fixed size.
        has_fixed_size(ty).then(|| unsafe { LLVMStoreSizeOfType(self.layout(), ty.raw()) })
    }

    /// The bits that a value of type `ty` has, if that is fixed.
    pub fn bits_of(self, ty: Type<'ir>) -> Option<u64> {
        // SAFETY: the type has a fixed size.
        has_fixed_size(ty).then(|| unsafe { LLVMSizeOfTypeInBits(self.layout(), ty.raw()) })
    }

    /// The alignment in bytes that the data layout gives `ty`.
    pub fn alignment_of(self, ty: Type<'ir>) -> Option<u32> {
        // SAFETY: the type is sized.
        ty.is_sized().then(|| unsafe { LLVMABIAlignmentOfType(self.layout(), ty.raw()) })
    }

    /// The alignment in bytes that a variable of type `ty` gets if it states none.
    pub fn preferred_alignment_of(self, ty: Type<'ir>) -> Option<u32> {
        // SAFETY: the type is sized.
        ty.is_sized().then(|| unsafe { LLVMPreferredAlignmentOfType(self.layout(), ty.raw()) })
    }

    /// Where each field of a structure of fixed size begins, in bytes.
    pub fn field_offsets(self, ty: Type<'ir>) -> Option<Vec<u64>> {
        // SAFETY: the type is a structure of fixed size, and has this field.
        let offset = |field| unsafe { LLVMOffsetOfElement(self.layout(), ty.raw(), field) };
        (ty.kind() == TypeKind::Struct && has_fixed_size(ty))
            .then(|| (0..ty.members().len() as u32).map(offset).collect())
    }

    /// The integer type that offsets in this address space have, which may be narrower than its pointers.
    pub fn index_type(self, address_space: u32) -> Type<'ir> {
        self.int_type(ink_index_bits(self, address_space))
    }

    /// The address space of the stack.
    pub fn alloca_address_space(self) -> u32 {
        ink_alloca_address_space(self)
    }

    /// Whether the processor has registers for integers of this width.
    pub fn is_native_width(self, bits: u32) -> bool {
        ink_is_legal_integer(self, bits)
    }

    /// Whether the most significant byte comes first in memory.
    pub fn is_big_endian(self) -> bool {
        // SAFETY: the layout is live.
        unsafe { LLVMByteOrder(self.layout()) == LLVMByteOrdering::LLVMBigEndian }
    }
}
