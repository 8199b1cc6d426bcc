//! LLVM's verifier, as errors.

use std::collections::HashSet;

use inkpass_llvm::modules;

use crate::inkwell::module::Module as OwnedModule;
use crate::ir::{Function, Metadata, Module};
use crate::{Diagnostic, Error, ErrorKind, FunctionCx, FunctionPass, ModuleCx, ModulePass, Result};

/// The verifier can print every fault of a large module; the first ones say what is wrong.
const REPORT_LINES: usize = 40;

/// How many functions with debug information are verified alone, to find the broken one. Each such verification
/// walks the whole compile unit.
const MOST_SUSPECTS: usize = 256;

/// When the IR is verified, which decides who is blamed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage<'a> {
    /// Before any pass.
    Input,
    /// After the pass of this name.
    After(&'a str),
    /// After some pass.
    Output,
}

/// Checks that a module is valid. Broken debug information is an error too.
pub fn verify(module: &OwnedModule<'_>) -> Result<()> {
    Module::view(module, |module| verify_stage(module, None, Stage::Input))
}

/// [`verify`], for what passes have left: a fault is theirs, of the kind [`ErrorKind::BrokenIr`].
pub fn verify_result(module: &OwnedModule<'_>) -> Result<()> {
    Module::view(module, |module| verify_stage(module, None, Stage::Output))
}

/// Verifies `function`, or with `None` the whole module.
pub(crate) fn verify_stage<'ir>(module: Module<'ir>, function: Option<Function<'ir>>, stage: Stage<'_>) -> Result<()> {
    let Err(broken) = modules::verify(module, function) else {
        return if matches!(stage, Stage::Input) { require_debug_version(module) } else { Ok(()) };
    };
    let what = if broken.only_debug_info { "broken debug information" } else { "invalid IR" };
    let mut error = match stage {
        Stage::Input => Error::of_kind(ErrorKind::InvalidIr, format!("`{}` has {what}", module.name())),
        Stage::After(pass) => Error::of_kind(ErrorKind::BrokenIr, format!("pass `{pass}` left {what}")),
        Stage::Output => Error::of_kind(ErrorKind::BrokenIr, format!("the pipeline left {what}")),
    };
    if broken.only_debug_info && matches!(stage, Stage::Input) {
        error = error.help("`-strip-debug` drops it");
    }
    let mut lines: Vec<_> = broken.report.lines().take(REPORT_LINES).map(str::to_owned).collect();
    if !broken.only_flags
        && let Some(culprit) = function.or_else(|| find_culprit(module, &lines))
    {
        // Broken debug information may not be safe to follow to a source line.
        error = if broken.only_debug_info || matches!(stage, Stage::Input) {
            error.map(|diagnostic| Diagnostic { function: Some(culprit.name()), ..diagnostic })
        } else {
            error.at(culprit)
        };
    }
    let left_out = broken.report.lines().count() - lines.len();
    lines.extend((left_out > 0).then(|| format!("and {left_out} more lines")));
    Err(error.map(|diagnostic| Diagnostic { detail: Some(lines.join("\n")), input: Some(module.name()), ..diagnostic }))
}

/// The first function that is broken by itself. The verifier's `report` seldom says.
fn find_culprit<'ir>(module: Module<'ir>, report: &[String]) -> Option<Function<'ir>> {
    let is_broken = |function: &Function<'ir>| modules::verify(module, Some(*function)).is_err();
    if !has_debug_info(module) || module.definitions().count() <= MOST_SUSPECTS {
        return module.definitions().find(is_broken);
    }
    // The suspects are those that the report names, or that have the first instruction that it quotes.
    let words: HashSet<_> = report.iter().flat_map(|line| line.split([' ', '@', '\'', '"', '(', ','])).collect();
    let quoted = report.iter().find(|line| line.starts_with("  ")).and_then(|line| line.split(['!', '#']).next());
    let printed = module.to_string();
    let mut suspects = Vec::new();
    for (function, text) in module.definitions().zip(printed.split("\ndefine ").skip(1)) {
        if words.contains(function.name().as_str()) || quoted.is_some_and(|quoted| text.contains(quoted)) {
            suspects.push(function);
        }
    }
    suspects.into_iter().take(MOST_SUSPECTS).find(is_broken)
}

fn has_debug_info(module: Module<'_>) -> bool {
    module.named_metadata("llvm.dbg.cu").is_some_and(|units| !units.is_empty())
}

/// Every other LLVM tool drops debug information that lacks this flag, with at most a warning.
fn require_debug_version(module: Module<'_>) -> Result<()> {
    let is_current = |flag: &crate::ir::Node<'_>| match flag.operands().as_slice() {
        [_, Metadata::String(b"Debug Info Version"), Metadata::Value(version)] => version.as_u64() == Some(3),
        _ => false,
    };
    if !has_debug_info(module) || module.named_metadata("llvm.module.flags").iter().flatten().any(is_current) {
        return Ok(());
    }
    Err(Error::of_kind(ErrorKind::InvalidIr, format!("`{}` has debug information of no known version", module.name()))
        .help("add the module flag `!{i32 2, !\"Debug Info Version\", i32 3}`, or drop it all with `-strip-debug`")
        .map(|diagnostic| Diagnostic { input: Some(module.name()), ..diagnostic }))
}

/// The pass `verify`.
pub(crate) struct Verify;

impl ModulePass for Verify {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        verify_stage(m.module(), None, Stage::Output)
    }

    fn is_required(&self) -> bool {
        true
    }
}

impl FunctionPass for Verify {
    fn run(&self, f: &mut FunctionCx<'_>) -> Result<()> {
        verify_stage(f.module(), Some(f.function()), Stage::Output)
    }

    fn is_required(&self) -> bool {
        true
    }
}
