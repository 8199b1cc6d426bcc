//! New expressions. LLVM simplifies each as it is made.

use std::cmp::Ordering;

use super::questions::ScalarEvolution;
use super::scev::Scev;
use crate::analysis::objects::Objects;
use crate::enums::ScevClass;
use crate::ir::{Block, Call, Opcode, Type, Value};

unsafe extern "C" {
    fn ink_size_arguments<'ir>(call: Call<'ir>, to: &mut [Option<Value<'ir>>; 2]);
}

macro_rules! on_two_integers {
    ($($(#[$doc:meta])* $name:ident: $class:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, left: &Scev<'ir>, right: &Scev<'ir>) -> Option<Scev<'ir>> {
            left.ty().int_bits().filter(|_| left.ty() == right.ty())?;
            // SAFETY: the operands are two integers of one type.
            unsafe { self.make(ScevClass::$class, &[left, right], left.ty()) }
        }
    )*};
}

impl<'ir> ScalarEvolution<'ir> {
    /// # Safety
    /// As for [`Session::make`](super::session::Session::make).
    unsafe fn make(&self, class: ScevClass, operands: &[&Scev<'ir>], ty: Type<'ir>) -> Option<Scev<'ir>> {
        let session = self.session()?;
        // SAFETY: the caller's promise.
        session.export(unsafe { session.make(class, operands, ty) }?)
    }

    /// An integer constant: `value`, wrapped or sign-extended to fit.
    pub fn constant(&self, ty: Type<'ir>, value: i64) -> Option<Scev<'ir>> {
        self.of(ty.int(value).ok()?)
    }

    /// `llvm.vscale`, as an integer of this type.
    pub fn vscale(&self, ty: Type<'ir>) -> Option<Scev<'ir>> {
        ty.int_bits()?;
        // SAFETY: it takes no operands, and makes an integer.
        unsafe { self.make(ScevClass::VScale, &[], ty) }
    }

    /// Whether `offset` is an integer that can be added to `base`.
    fn is_offset(&self, base: &Scev<'ir>, offset: &Scev<'ir>) -> bool {
        self.session().is_some_and(|session| session.integer_type(base.ty()) == Some(offset.ty()))
    }

    /// The sum of two integers of one type, or of a pointer and a number of bytes that is as wide as its offsets.
    pub fn add(&self, left: &Scev<'ir>, right: &Scev<'ir>) -> Option<Scev<'ir>> {
        if !self.is_offset(left, right) && !self.is_offset(right, left) {
            return None;
        }
        // SAFETY: the terms have one width, and at most one is a pointer.
        unsafe { self.make(ScevClass::Add, &[left, right], left.ty()) }
    }

    /// The difference of two integers of one type, of a pointer and a number of bytes, or of two pointers with one base.
    pub fn sub(&self, left: &Scev<'ir>, right: &Scev<'ir>) -> Option<Scev<'ir>> {
        if left.ty() != right.ty() && !self.is_offset(left, right) {
            return None;
        }
        // SAFETY: the operands have one width, and LLVM compares the bases of two pointers.
        unsafe { self.make(ScevClass::Sub, &[left, right], left.ty()) }
    }

    on_two_integers! {
        /// The product of two integers of one type.
        mul: Mul,
        /// The unsigned quotient of two integers of one type.
        udiv: UDiv,
        /// The unsigned remainder of two integers of one type.
        urem: URem,
        /// The signed maximum of two integers of one type.
        smax: SMax,
        /// The unsigned maximum of two integers of one type.
        umax: UMax,
        /// The signed minimum of two integers of one type.
        smin: SMin,
        /// The unsigned minimum of two integers of one type.
        umin: UMin,
    }

    /// `extension` is the class that widens.
    fn resize(&self, scev: &Scev<'ir>, to: Type<'ir>, extension: ScevClass) -> Option<Scev<'ir>> {
        let class = match scev.ty().int_bits()?.cmp(&to.int_bits()?) {
            Ordering::Less => extension,
            Ordering::Equal => return Some(scev.clone()),
            Ordering::Greater => ScevClass::Truncate,
        };
        // SAFETY: the cast is between integers, and fits their widths.
        unsafe { self.make(class, &[scev], to) }
    }

    /// An integer, zero-extended or truncated to the type `to`.
    pub fn resize_unsigned(&self, scev: &Scev<'ir>, to: Type<'ir>) -> Option<Scev<'ir>> {
        self.resize(scev, to, ScevClass::ZeroExtend)
    }

    /// An integer, sign-extended or truncated to the type `to`.
    pub fn resize_signed(&self, scev: &Scev<'ir>, to: Type<'ir>) -> Option<Scev<'ir>> {
        self.resize(scev, to, ScevClass::SignExtend)
    }

    /// A pointer as an integer of the type `to`. None if its address space has more to a pointer than an address.
    pub fn ptr_to_int(&self, pointer: &Scev<'ir>, to: Type<'ir>) -> Option<Scev<'ir>> {
        pointer.ty().address_space().and(to.int_bits())?;
        // SAFETY: the cast is from a pointer to an integer.
        unsafe { self.make(ScevClass::PtrToInt, &[pointer], to) }
    }

    /// `{start,+,step}` in the loop. Both must be known before it, but `step` may be another recurrence of it.
    pub fn recurrence(&self, start: &Scev<'ir>, step: &Scev<'ir>, header: Block<'ir>) -> Option<Scev<'ir>> {
        let session = self.session()?;
        session.export(session.recurrence(start, step, header)?)
    }

    /// The bytes of the object that `pointer` points into, and the offset of `pointer` in it, if both are certain.
    ///
    /// It knows what [`Objects::extent`] does, and also computed offsets, and the computed size of an `alloca` or of
    /// a call with `allocsize`, such as one of `malloc`.
    pub fn size_and_offset(&self, pointer: Value<'ir>) -> Option<(Scev<'ir>, Scev<'ir>)> {
        let (base, offset) = self.base_and_offset(&self.of(pointer)?)?;
        let (base, ty) = (base.as_value()?, offset.ty());
        match Objects(self.0).extent(base) {
            Some(extent) => {
                let offset = self.add(&offset, &self.constant(ty, extent.offset)?)?;
                Some((self.constant(ty, extent.size.try_into().ok()?)?, offset))
            }
            None => Some((self.allocated_bytes(base, ty)?, offset)),
        }
    }

    fn allocated_bytes(&self, allocation: Value<'ir>, ty: Type<'ir>) -> Option<Scev<'ir>> {
        let instruction = allocation.as_instruction()?;
        let mut factors = [None; 2];
        if instruction.opcode() == Opcode::Alloca {
            let bytes = self.0.function.parent()?.size_of(instruction.element_type()?)?;
            factors = [instruction.operand(0), Some(ty.int(bytes.try_into().ok()?).ok()?)];
        } else {
            // SAFETY: the call is live, and there is room for both arguments.
            unsafe { ink_size_arguments(instruction.as_call()?, &mut factors) };
        }
        let factor = |value: Value<'ir>| self.resize_unsigned(&self.of(value)?, ty);
        match factors {
            [Some(first), Some(second)] => self.mul(&factor(first)?, &factor(second)?),
            [only, _] => factor(only?),
        }
    }
}
