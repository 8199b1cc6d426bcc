//! Reading and making integer and floating-point constants of any width.

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;
use num_bigint::{BigInt, BigUint};

use super::handles::{Type, Value, subclass};
use super::types::{TypeKind, require_type};
use crate::edit_error::{EditError, Result};

unsafe extern "C" {
    fn ink_float_from_bits<'ir>(ty: Type<'ir>, words: &[u64; 2]) -> Value<'ir>;
    fn ink_number_words(number: Value<'_>, words: *mut u64);
    fn ink_splat_value(vector: Value<'_>) -> Option<Value<'_>>;
    fn ink_splat<'ir>(vector: Type<'ir>, element: Value<'ir>) -> Value<'ir>;
}

subclass! {
    /// An integer constant of any width.
    IntConstant: Value
}

subclass! {
    /// A floating-point constant of any format.
    FloatConstant: Value
}

/// How a floating-point type lays out its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// `half`.
    Half,
    /// `bfloat`.
    BFloat,
    /// `float`.
    Single,
    /// `double`.
    Double,
    /// `x86_fp80`.
    X87,
    /// `fp128`.
    Quad,
    /// `ppc_fp128`.
    DoubleDouble,
}

impl FloatFormat {
    /// The width.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }
}

impl IntConstant<'_> {
    /// The width.
    pub fn bits(self) -> u32 {
        self.ty().int_bits().unwrap_or(1)
    }

    /// The value, read as unsigned.
    pub fn unsigned(self) -> BigUint {
        let mut words = vec![0_u64; self.bits().div_ceil(64) as usize];
        // SAFETY: the value is a number, and there is room for its bits.
        unsafe { ink_number_words(self.0, words.as_mut_ptr()) };
        BigUint::new(words.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]).collect())
    }

    /// The value, read as signed.
    pub fn signed(self) -> BigInt {
        let unsigned = BigInt::from(self.unsigned());
        if unsigned.bits() == self.bits().into() { unsigned - (BigInt::from(1) << self.bits()) } else { unsigned }
    }

    /// The `n` for which the value, read as unsigned, is 2ⁿ.
    pub fn exact_log2(self) -> Option<u32> {
        let unsigned = self.unsigned();
        (unsigned.count_ones() == 1).then(|| unsigned.bits() as u32 - 1)
    }
}

impl FloatConstant<'_> {
    /// The format.
    pub fn format(self) -> FloatFormat {
        self.ty().float_format().unwrap_or(FloatFormat::Double)
    }

    /// The exact bits, a NaN's too. [`Value::as_f64`] gives the nearest double.
    pub fn to_bits(self) -> u128 {
        let mut words = [0_u64; 2];
        // SAFETY: the value is a number, and there is room for its bits.
        unsafe { ink_number_words(self.0, words.as_mut_ptr()) };
        u128::from(words[1]) << 64 | u128::from(words[0])
    }
}

impl<'ir> Value<'ir> {
    /// The value as an integer constant, if it is one. For a vector, see [`splat`](Self::splat).
    pub fn as_int(self) -> Option<IntConstant<'ir>> {
        self.is_a(LLVMIsAConstantInt).filter(|it| it.ty().kind() == TypeKind::Integer).map(IntConstant)
    }

    /// The value as a floating-point constant, if it is one.
    pub fn as_float(self) -> Option<FloatConstant<'ir>> {
        self.is_a(LLVMIsAConstantFP).filter(|it| it.ty().kind() == TypeKind::Float).map(FloatConstant)
    }

    /// What every lane of a constant vector holds, if they are all the same. Any other constant is its own.
    pub fn splat(self) -> Option<Self> {
        match self.ty().kind() {
            _ if !self.is_constant() => None,
            // SAFETY: the value is a constant vector.
            TypeKind::Vector => unsafe { ink_splat_value(self) },
            _ => Some(self),
        }
    }
}

impl<'ir> Type<'ir> {
    /// The format of a floating-point type.
    pub fn float_format(self) -> Option<FloatFormat> {
        Some(match self.raw_kind() {
            LLVMTypeKind::LLVMHalfTypeKind => FloatFormat::Half,
            LLVMTypeKind::LLVMBFloatTypeKind => FloatFormat::BFloat,
            LLVMTypeKind::LLVMFloatTypeKind => FloatFormat::Single,
            LLVMTypeKind::LLVMDoubleTypeKind => FloatFormat::Double,
            LLVMTypeKind::LLVMX86_FP80TypeKind => FloatFormat::X87,
            LLVMTypeKind::LLVMFP128TypeKind => FloatFormat::Quad,
            LLVMTypeKind::LLVMPPC_FP128TypeKind => FloatFormat::DoubleDouble,
            _ => return None,
        })
    }

    /// The constant of this vector type that has `element` in every lane. For any other type, `element` itself.
    pub fn splat(self, element: Value<'ir>) -> Result<Value<'ir>> {
        require_type(element, self.scalar())?;
        if !element.is_constant() {
            return Err(EditError::NotConstant { value: element.describe() });
        }
        // SAFETY: the type is a vector of the constant's type.
        Ok(if self.kind() == TypeKind::Vector { unsafe { ink_splat(self, element) } } else { element })
    }

    /// An integer constant of this type, in each lane if it is a vector: `value`, wrapped or sign-extended to fit.
    pub fn int(self, value: i64) -> Result<Value<'ir>> {
        self.int_from_words(vec![value as u64], value < 0)
    }

    /// [`int`](Self::int), for a value of any size.
    pub fn big_int(self, value: impl Into<BigInt>) -> Result<Value<'ir>> {
        let value: BigInt = value.into();
        let is_negative = value < BigInt::ZERO;
        let words = match is_negative {
            true => (!value).iter_u64_digits().map(|word| !word).collect(),
            false => value.iter_u64_digits().collect(),
        };
        self.int_from_words(words, is_negative)
    }

    fn int_from_words(self, mut words: Vec<u64>, is_negative: bool) -> Result<Value<'ir>> {
        let lane = self.scalar();
        self.require(lane.kind() == TypeKind::Integer, "an integer type")?;
        words.resize(lane.int_bits().unwrap_or(1).div_ceil(64) as usize, if is_negative { u64::MAX } else { 0 });
        // SAFETY: the type is an integer, and LLVM drops the bits beyond its width.
        self.splat(unsafe {
            Value::new(LLVMConstIntOfArbitraryPrecision(lane.raw(), words.len() as u32, words.as_ptr()))
        })
    }

    /// A floating-point constant of this type, in each lane if it is a vector: `value`, rounded to fit.
    pub fn float(self, value: f64) -> Result<Value<'ir>> {
        self.require(self.scalar().kind() == TypeKind::Float, "a floating-point type")?;
        // SAFETY: the type is floating-point.
        self.splat(unsafe { Value::new(LLVMConstReal(self.scalar().raw(), value)) })
    }

    /// [`float`](Self::float), from the exact bits. Those beyond the type's width are dropped.
    pub fn float_from_bits(self, bits: u128) -> Result<Value<'ir>> {
        self.require(self.scalar().kind() == TypeKind::Float, "a floating-point type")?;
        let words = [bits as u64, (bits >> 64) as u64];
        // SAFETY: the type is floating-point, and none has more than two words.
        self.splat(unsafe { ink_float_from_bits(self.scalar(), &words) })
    }

    /// The constant of this type whose bits are all zero: `0`, `null`, `zeroinitializer`, or a token's `none`.
    pub fn zero(self) -> Result<Value<'ir>> {
        let is_token = self.raw_kind() == LLVMTypeKind::LLVMTokenTypeKind;
        self.require(is_token || (self.is_sized() && self.kind() != TypeKind::Other), "a type that has a zero")?;
        // SAFETY: a token has one, and so does every sized type but a target's.
        Ok(unsafe { Value::new(LLVMConstNull(self.raw())) })
    }

    /// `undef` of this type. Where either would do, [`poison`](Self::poison) optimizes better.
    pub fn undef(self) -> Value<'ir> {
        // SAFETY: LLVM makes one for any type.
        unsafe { Value::new(LLVMGetUndef(self.raw())) }
    }
}
