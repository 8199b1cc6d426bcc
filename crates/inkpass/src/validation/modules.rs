//! Comparing two modules, whatever made them.

use inkpass_exec::{Options, Program};

use super::findings::Findings;
use super::tally::Validation;
use crate::inkwell::module::Module;
use crate::{Error, Registry, Result, ir, verify};

/// Runs each function that both modules define on the same inputs, and fails if `after` does what `before` cannot.
///
/// Both are verified first, and need not share a context. There is an error of the kind
/// [`Miscompile`](crate::ErrorKind::Miscompile) for each function that differs, and [`Error::validation`] has the counts.
///
/// ```
/// # use inkpass::{ErrorKind, Source};
/// let context = inkpass::inkwell::context::Context::create();
/// let load = |operation: &str| {
///     let text = format!("define i8 @half(i8 %x) {{\n %y = {operation}\n ret i8 %y\n}}");
///     Source::bytes("half.ll", text).load(&context)
/// };
/// let shift = load("lshr i8 %x, 1")?;
/// assert_eq!(inkpass::validate(&load("udiv i8 %x, 2")?, &shift)?.checked, 1);
/// assert_eq!(inkpass::validate(&load("sdiv i8 %x, 2")?, &shift).unwrap_err().kind(), ErrorKind::Miscompile);
/// # Ok::<(), inkpass::Error>(())
/// ```
pub fn validate(before: &Module<'_>, after: &Module<'_>) -> Result<Validation> {
    validate_with(&Registry::new(), before, after)
}

/// [`validate`], which runs kernels on the [devices](Registry::device) that `registry` has.
pub fn validate_with(registry: &Registry, before: &Module<'_>, after: &Module<'_>) -> Result<Validation> {
    verify(before)?;
    verify(after)?;
    let decode = |module: ir::Module<'_>| Program::on(module, registry.device_for(module));
    let [old, new] = [ir::Module::view(before, decode), ir::Module::view(after, decode)];
    let mut findings = Findings::of(old.compare(&new, &Options::default()), None);
    // A function of the module's own may well be gone. Any other is missed by whoever calls it.
    let exported = ir::Module::view(before, |module| {
        Vec::from_iter(module.definitions().filter(|it| !it.is_local()).map(|it| it.name_bytes()))
    });
    ir::Module::view(after, |module| {
        for name in exported.iter().filter(|name| module.function(name).is_none_or(|it| it.is_declaration())) {
            findings.skip(None, String::from_utf8_lossy(name).into_owned(), "the second module does not define it");
        }
        for error in &mut findings.errors {
            error.input = Some(module.name());
        }
    });
    match Error::check(findings.errors) {
        Ok(_) => Ok(findings.validation),
        Err(error) => Err(error.with_validation(findings.validation)),
    }
}
