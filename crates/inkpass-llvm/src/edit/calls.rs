//! What LLVM takes for granted about calls of intrinsics and of inline assembly, even in its verifier.

use inkwell::llvm_sys::core::*;

use crate::edit_error::{EditError, Result, refuse};
use crate::ir::{Bundle, Call, Function, Slot, Type, Value};
use crate::known_names::intrinsic_base;

unsafe extern "C" {
    fn ink_intrinsic_form(id: u32, signature: Type<'_>, is_immediate: *mut bool) -> bool;
}

/// LLVM's number for the intrinsic called `name`, if it has one.
pub(super) fn intrinsic_id(name: &[u8]) -> Option<u32> {
    if !name.starts_with(b"llvm.") {
        return None;
    }
    // SAFETY: the name is passed with its length, and has the prefix that LLVM skips.
    Some(unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) }).filter(|&id| id != 0)
}

/// LLVM would take anything that has an intrinsic's name for that intrinsic.
pub(crate) fn require_ordinary_name(name: &[u8]) -> Result<()> {
    match intrinsic_id(name) {
        Some(_) => refuse(format!("use the name `{}`", String::from_utf8_lossy(name)), "it is an intrinsic's"),
        None => Ok(()),
    }
}

/// Whether `value` is an intrinsic or inline assembly, which can be called and nothing else.
pub(super) fn has_no_address(value: Value<'_>) -> bool {
    value.as_function().is_some_and(Function::is_intrinsic) || value.is_a(LLVMIsAInlineAsm).is_some()
}

fn is_immediate(value: Value<'_>) -> bool {
    value.is_a(LLVMIsAConstantInt).or(value.is_a(LLVMIsAConstantFP)).is_some()
}

fn not_immediate<T>(callee: &str, index: usize, argument: Value<'_>) -> Result<T> {
    refuse(format!("pass `{argument:?}` to `{callee}`"), format!("parameter {index} takes only a number"))
}

/// Checks that a call with this `signature` and these `arguments` can have `callee`.
pub(super) fn require_callable<'ir>(callee: Value<'ir>, signature: Type<'ir>, arguments: &[Value<'ir>]) -> Result<()> {
    if let Some(assembly) = callee.is_a(LLVMIsAInlineAsm) {
        // SAFETY: the value is inline assembly, which has a function type.
        let wanted = unsafe { Type::new(LLVMGetInlineAsmFunctionType(assembly.raw())) };
        if wanted != signature {
            let (found, wanted) = (wanted.to_string(), signature.to_string());
            return Err(EditError::WrongType { value: callee.describe(), found, wanted });
        }
    }
    let Some(function) = callee.as_function().filter(|it| !arguments.is_empty() && it.is_intrinsic()) else {
        return Ok(());
    };
    for (index, &argument) in arguments.iter().enumerate() {
        if !is_immediate(argument) && function.attributes().get(Slot::Parameter(index), "immarg").is_some() {
            return not_immediate(&callee.name(), index, argument);
        }
    }
    Ok(())
}

/// Whether LLVM's analysis of demanded bits takes the intrinsic `name` to have no side effect. It crashes on an unused
/// call that has one.
pub(super) fn must_be_pure(name: &str) -> bool {
    let operation = intrinsic_base(name).and_then(|base| base.strip_prefix("llvm."));
    matches!(operation, Some("bswap" | "bitreverse" | "fshl" | "fshr" | "umin" | "umax" | "smin" | "smax"))
}

/// Checks that a call of the function `name` can have these `bundles`, most of which count as writing memory.
fn require_bundles_for(name: &str, bundles: &[Bundle<'_>]) -> Result<()> {
    match bundles.iter().find(|it| !matches!(it.tag.as_str(), "funclet" | "deopt")) {
        Some(Bundle { tag, .. }) if must_be_pure(name) => {
            refuse(format!("call `{name}` with a `{tag}` bundle"), "LLVM takes it to have no side effect")
        }
        _ => Ok(()),
    }
}

/// Checks that a call of `callee` can have these `bundles`.
pub(super) fn require_bundles(callee: Value<'_>, bundles: &[Bundle<'_>]) -> Result<()> {
    match callee.as_function() {
        Some(function) if !bundles.is_empty() => require_bundles_for(&function.name(), bundles),
        _ => Ok(()),
    }
}

/// Checks that operand `index` of `call` can be `value`.
pub(super) fn require_call_operand<'ir>(call: Call<'ir>, index: usize, value: Value<'ir>) -> Result<()> {
    let callee = if index + 1 == call.operand_count() { value } else { call.called_value() };
    if !has_no_address(callee) {
        return Ok(());
    }
    if callee != call.called_value() {
        require_bundles(callee, &call.bundles())?;
    }
    let mut arguments: Vec<_> = call.arguments().collect();
    if let Some(argument) = arguments.get_mut(index) {
        *argument = value;
    }
    require_callable(callee, call.signature(), &arguments)
}

/// The `immarg` parameters of the intrinsic `name`, if it has a form with this signature.
fn immediates_of(name: &[u8], signature: Type<'_>) -> Option<Vec<usize>> {
    let mut flags = vec![false; signature.require_signature().ok()?.members().len()];
    // SAFETY: the number is an intrinsic's, the type a function's, and there is a flag for each parameter.
    let has_form = unsafe { ink_intrinsic_form(intrinsic_id(name)?, signature, flags.as_mut_ptr()) };
    has_form.then(|| (0..flags.len()).filter(|&index| flags[index]).collect())
}

/// [`require_callable`], for an intrinsic that may not be declared yet.
pub(super) fn require_intrinsic_arguments(name: &str, signature: Type<'_>, arguments: &[Value<'_>]) -> Result<()> {
    if arguments.iter().all(|&argument| is_immediate(argument)) {
        return Ok(());
    }
    for index in immediates_of(name.as_bytes(), signature).unwrap_or_default() {
        if let Some(&argument) = arguments.get(index).filter(|&&argument| !is_immediate(argument)) {
            return not_immediate(name, index, argument);
        }
    }
    Ok(())
}

/// Checks that `function` and its calls fit the intrinsic `name`. Returns its `immarg` parameters.
pub(super) fn require_form_of_intrinsic(function: Function<'_>, name: &[u8]) -> Result<Vec<usize>> {
    let (signature, shown) = (function.signature(), String::from_utf8_lossy(name));
    let Some(immediates) = immediates_of(name, signature).filter(|_| function.is_declaration()) else {
        return Err(EditError::UnknownIntrinsic { name: shown.into_owned(), signature: signature.to_string() });
    };
    for call in function.call_sites() {
        require_intrinsic_arguments(&shown, signature, call.arguments().as_slice())?;
        require_bundles_for(&shown, &call.bundles())?;
    }
    Ok(immediates)
}
