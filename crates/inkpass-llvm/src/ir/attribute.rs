use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMOpaqueAttributeRef};
use num_bigint::BigUint;

use super::handles::{Brand, Module, Type, Value};
use super::snapshot::{Snapshot, snapshot};
use crate::edit_error::{EditError, Result, refuse};
use crate::enums::AttributeClass;
use crate::ffi::{self, Sink, Str};
use crate::known_names::{attribute_kind, ink_attribute_class};

unsafe extern "C" {
    safe fn ink_range_bits(attribute: Attribute<'_>) -> u32;
    fn ink_range_attribute<'ir>(start: Value<'ir>, end: Value<'ir>) -> Attribute<'ir>;
    safe fn ink_attribute_ranges(attribute: Attribute<'_>, to: Sink<'_>);
    safe fn ink_attribute_name(attribute: Attribute<'_>) -> Str<'_>;
    safe fn ink_print_attribute(attribute: Attribute<'_>, to: Sink<'_>);
}

/// One attribute, such as `nounwind`, `align 4` or `"target-cpu"="sm_80"`. [`Module`] makes them.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute<'ir>(NonNull<LLVMOpaqueAttributeRef>, Brand<'ir>);

/// Where on a function or call an attribute sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// On the function or call as a whole.
    Function,
    /// On the result.
    Result,
    /// On a parameter or argument, counted from 0.
    Parameter(usize),
}

/// The attributes of a function or of a call.
#[derive(Clone, Copy, Debug)]
pub struct Attributed<'ir>(pub(crate) Value<'ir>);

impl Slot {
    pub(crate) fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(index) => index.min(i32::MAX as usize) as u32 + 1,
        }
    }
}

/// LLVM's number for a name that the programmer gave as a built-in attribute's. A misspelt one would never be found.
#[track_caller]
pub(crate) fn built_in_kind(name: &str, for_strings: &str) -> u32 {
    let kind = attribute_kind(name);
    assert!(kind != 0, "LLVM has no built-in attribute `{name}`; for a string attribute, use `{for_strings}`");
    kind
}

impl<'ir> Attribute<'ir> {
    fn maybe(raw: LLVMAttributeRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    pub(crate) fn raw(self) -> LLVMAttributeRef {
        self.0.as_ptr()
    }

    /// LLVM's number for a built-in attribute; none for a string attribute.
    pub(crate) fn kind(self) -> Option<u32> {
        // SAFETY: every attribute that is no string has a kind.
        unsafe { (LLVMIsStringAttribute(self.raw()) == 0).then(|| LLVMGetEnumAttributeKind(self.raw())) }
    }

    /// The width of the integers that a `range` is about.
    pub(crate) fn range_bits(self) -> Option<u32> {
        Some(ink_range_bits(self)).filter(|&bits| bits != 0)
    }

    /// The name of a built-in attribute, or the key of a string attribute.
    pub fn name(self) -> String {
        ink_attribute_name(self).text()
    }

    /// The one range of a `range`, or those of an `initializes`, read as unsigned. One that ends below its start wraps.
    pub fn as_ranges(self) -> Vec<Range<BigUint>> {
        let text = ffi::with_text(|to| ink_attribute_ranges(self, to)).1;
        let range = |line: &str| {
            let (start, end) = line.split_once(' ')?;
            Some(start.parse().ok()?..end.parse().ok()?)
        };
        text.lines().filter_map(range).collect()
    }

    /// The key and value of a string attribute.
    pub fn as_string(self) -> Option<(String, String)> {
        let read = |getter: unsafe extern "C" fn(_, *mut u32) -> _| {
            let mut size = 0;
            // SAFETY: the attribute is a string, and the context keeps its text.
            String::from_utf8_lossy(unsafe { ffi::bytes(getter(self.raw(), &mut size), size as usize) }).into_owned()
        };
        self.kind().is_none().then(|| (read(LLVMGetStringAttributeKind), read(LLVMGetStringAttributeValue)))
    }

    /// The number in an attribute such as `align 4`.
    pub fn as_int(self) -> Option<u64> {
        // SAFETY: the attribute holds an integer.
        (ink_attribute_class(self.kind()?) == AttributeClass::Integer)
            .then(|| unsafe { LLVMGetEnumAttributeValue(self.raw()) })
    }

    /// The type in an attribute such as `byval(T)`.
    pub fn as_type(self) -> Option<Type<'ir>> {
        let has_one = ink_attribute_class(self.kind()?) == AttributeClass::Type;
        // SAFETY: the attribute holds a type.
        has_one.then(|| unsafe { Type::new(LLVMGetTypeAttributeValue(self.raw())) })
    }
}

impl fmt::Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ffi::with_text(|to| ink_print_attribute(*self, to)).1)
    }
}

impl fmt::Debug for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'ir> Attributed<'ir> {
    pub(crate) fn is_call(self) -> bool {
        self.0.as_instruction().is_some()
    }

    /// The attribute called `name`: a built-in one if LLVM has that name, otherwise a string attribute.
    pub fn get(self, slot: Slot, name: &str) -> Option<Attribute<'ir>> {
        self.find(slot, attribute_kind(name), name)
    }

    /// The built-in attribute `kind`, or if that is 0 the string attribute `name`.
    pub(crate) fn find(self, slot: Slot, kind: u32, name: &str) -> Option<Attribute<'ir>> {
        let (holder, index, key, size) = (self.0.raw(), slot.index(), name.as_ptr().cast(), name.len() as u32);
        // SAFETY: each getter is used on its own kind of holder, and takes any index.
        Attribute::maybe(unsafe {
            match (kind, self.is_call()) {
                (0, true) => LLVMGetCallSiteStringAttribute(holder, index, key, size),
                (0, false) => LLVMGetStringAttributeAtIndex(holder, index, key, size),
                (kind, true) => LLVMGetCallSiteEnumAttribute(holder, index, kind),
                (kind, false) => LLVMGetEnumAttributeAtIndex(holder, index, kind),
            }
        })
    }

    /// Whether `slot` has the built-in attribute called `name`, such as `nounwind`.
    ///
    /// # Panics
    /// If LLVM has none of that name, which fails the pass.
    #[track_caller]
    pub fn has(self, slot: Slot, name: &str) -> bool {
        self.find(slot, built_in_kind(name, "has_string"), name).is_some()
    }

    /// Whether `slot` has a string attribute with this key, such as `"target-cpu"`.
    pub fn has_string(self, slot: Slot, key: &str) -> bool {
        self.find(slot, 0, key).is_some()
    }

    /// The value of the string attribute `key` on the function or call as a whole.
    pub fn string(self, key: &str) -> Option<String> {
        Some(self.get(Slot::Function, key)?.as_string()?.1)
    }

    /// Each slot that there is: the whole, the result, and each parameter or argument.
    pub fn slots(self) -> Snapshot<Slot> {
        snapshot([Slot::Function, Slot::Result].into_iter().chain((0..self.parameter_count()).map(Slot::Parameter)))
    }

    pub(crate) fn parameter_count(self) -> usize {
        let count = if self.is_call() { LLVMGetNumArgOperands } else { LLVMCountParams };
        // SAFETY: the getter fits the holder.
        unsafe { count(self.0.raw()) as usize }
    }

    /// Every attribute in `slot`.
    pub fn all(self, slot: Slot) -> Snapshot<Attribute<'ir>> {
        let (count, fill): (unsafe extern "C" fn(_, _) -> _, unsafe extern "C" fn(_, _, _)) = match self.is_call() {
            true => (LLVMGetCallSiteAttributeCount, LLVMGetCallSiteAttributes),
            false => (LLVMGetAttributeCountAtIndex, LLVMGetAttributesAtIndex),
        };
        // SAFETY: the getters fit the holder, and the list has room for what they write.
        unsafe {
            let mut all = vec![std::ptr::null_mut(); count(self.0.raw(), slot.index()) as usize];
            fill(self.0.raw(), slot.index(), all.as_mut_ptr());
            snapshot(all.into_iter().filter_map(Attribute::maybe))
        }
    }
}

impl<'ir> Module<'ir> {
    fn built_in(
        self,
        name: &str,
        class: AttributeClass,
        make: impl FnOnce(u32) -> LLVMAttributeRef,
    ) -> Result<Attribute<'ir>> {
        let kind = Some(attribute_kind(name)).filter(|&kind| ink_attribute_class(kind) == class);
        kind.map(make).and_then(Attribute::maybe).ok_or_else(|| EditError::UnknownAttribute { name: name.to_owned() })
    }

    /// A built-in attribute that has no value, such as `nounwind`.
    pub fn attribute(self, name: &str) -> Result<Attribute<'ir>> {
        // SAFETY: the kind takes no value.
        self.built_in(name, AttributeClass::Plain, |kind| unsafe { LLVMCreateEnumAttribute(self.context(), kind, 0) })
    }

    /// A built-in attribute with a number, such as `align 4`.
    pub fn int_attribute(self, name: &str, value: u64) -> Result<Attribute<'ir>> {
        // LLVM assumes these, in its printer too.
        let is_possible = match name {
            "align" | "alignstack" => value.is_power_of_two(),
            "uwtable" => matches!(value, 1 | 2),
            _ => true,
        };
        if !is_possible {
            return refuse(format!("make `{name}({value})`"), "it cannot have that value");
        }
        // SAFETY: the kind takes an integer.
        self.built_in(name, AttributeClass::Integer, |kind| unsafe {
            LLVMCreateEnumAttribute(self.context(), kind, value)
        })
    }

    /// A built-in attribute with a type, such as `byval(T)`.
    pub fn type_attribute(self, name: &str, ty: Type<'ir>) -> Result<Attribute<'ir>> {
        // SAFETY: the kind takes a type.
        self.built_in(name, AttributeClass::Type, |kind| unsafe {
            LLVMCreateTypeAttribute(self.context(), kind, ty.raw())
        })
    }

    /// `range(T start, end)`: the integers of the type `T` from `start` up to `end`, which is left out, wrapping round.
    pub fn range_attribute(self, start: Value<'ir>, end: Value<'ir>) -> Result<Attribute<'ir>> {
        let is_integer =
            |bound: Value<'ir>| bound.is_a(LLVMIsAConstantInt).is_some() && bound.ty().int_bits().is_some();
        if !is_integer(start) || !is_integer(end) || start.ty() != end.ty() || start == end {
            return refuse(format!("make `range({start:?}, {end:?})`"), "it takes two different integers of one type");
        }
        // SAFETY: the bounds are different integer constants of one type.
        Ok(unsafe { ink_range_attribute(start, end) })
    }

    /// `"key"="value"`.
    pub fn string_attribute(self, key: &str, value: &str) -> Result<Attribute<'ir>> {
        let (key_size, value_size) = (key.len() as u32, value.len() as u32);
        // SAFETY: both strings are passed with their lengths.
        Attribute::maybe(unsafe {
            LLVMCreateStringAttribute(self.context(), key.as_ptr().cast(), key_size, value.as_ptr().cast(), value_size)
        })
        .ok_or_else(|| EditError::UnknownAttribute { name: key.to_owned() })
    }
}
