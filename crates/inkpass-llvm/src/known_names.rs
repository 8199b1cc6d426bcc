//! Which names LLVM has for attributes and intrinsics.

use inkwell::llvm_sys::core::LLVMGetEnumAttributeKindForName;

use crate::enums::AttributeClass;
use crate::ffi::Str;

unsafe extern "C" {
    pub(crate) safe fn ink_attribute_class(kind: u32) -> AttributeClass;
    fn ink_intrinsic_named(name: Str<'_>) -> Str<'static>;
}

/// LLVM's number for a built-in attribute, or 0.
pub(crate) fn attribute_kind(name: &str) -> u32 {
    // SAFETY: the name is passed with its length.
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

/// Why the attribute `name` could not be made in the way that was tried.
pub(crate) fn explain_attribute(name: &str) -> String {
    let advice = match (attribute_kind(name), name) {
        (0, _) => return format!("LLVM has no built-in attribute `{name}`"),
        (_, "range") => "takes a range; use `range_attribute`",
        (kind, _) => match ink_attribute_class(kind) {
            AttributeClass::Plain => "takes no value; use `attribute`",
            AttributeClass::Integer => "takes a number; use `int_attribute`",
            AttributeClass::Type => "takes a type; use `type_attribute`",
            _ => "takes a value of another kind",
        },
    };
    format!("the attribute `{name}` {advice}")
}

/// Whether `suffixes` begin as LLVM spells a type in the name of an intrinsic.
fn begins_with_type(suffixes: &str) -> bool {
    let has_size = |prefix: &&str| {
        suffixes.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    let is_of_target = suffixes.starts_with('t') && suffixes.split('.').any(|part| part.ends_with('t'));
    ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a"].iter().any(has_size)
        || ["s_", "sl_", "f_", "x86amx", "isVoid", "Metadata"].iter().any(|prefix| suffixes.starts_with(prefix))
        || is_of_target
}

/// `name` without its type suffixes, if it is an intrinsic's.
pub(crate) fn intrinsic_base(name: &str) -> Option<&'static str> {
    name.strip_prefix("llvm.")?;
    // SAFETY: the name has the prefix that LLVM skips, and the answer lies in a constant table.
    let base = std::str::from_utf8(unsafe { ink_intrinsic_named(Str::new(name)) }.bytes()).ok()?;
    // LLVM takes anything for a suffix, such as the end of `llvm.memcpy.inlined`.
    let rest = name.strip_prefix(base)?;
    (rest.is_empty() || rest.strip_prefix('.').is_some_and(begins_with_type)).then_some(base)
}
