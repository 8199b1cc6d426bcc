//! Running a pipeline with every check on.

use std::path::Path;

use super::losses::DebugInfoWatch;
use crate::inkwell::attributes::{Attribute, AttributeLoc};
use crate::inkwell::context::Context;
use crate::inkwell::module::Module;
use crate::ir::{self, Function, Metadata, Slot};
use crate::{Error, Outcome, Pipeline, Registry, Result, RunOptions, Source, Validate, Validation};

/// The IR before and after a pipeline, as LLVM prints it, without the lines that name the file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transformed {
    /// The input.
    pub before: String,
    /// The output, which is verified.
    pub after: String,
    /// The warnings, remarks, counters and results.
    pub outcome: Outcome,
}

impl Transformed {
    /// A unified diff from the input to the output. Empty if they are the same.
    pub fn diff(&self) -> String {
        similar::TextDiff::from_lines(&self.before, &self.after).unified_diff().to_string()
    }
}

/// How [`transform_source`] treats its input. Start from the default and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestOptions {
    /// Leave `optnone` on what clang made at `-O0`, to see which passes run in such a build.
    pub keep_optnone: bool,
    /// Also check that the passes keep the meaning, as [`transform_and_validate`] does.
    pub validate: bool,
}

/// Runs `pipeline` on the IR in `text`, verifying after each pass.
///
/// It fails if a Rust pass drops a function's subprogram, a variable or an instruction's location, or
/// adds an instruction with none. IR with no debug information is run a second time with some made up.
/// It also fails if a pass changes the IR inside [`read_inkwell`](crate::edit::Editor::read_inkwell).
///
/// At `-O0` clang marks every function `optnone`, so that most passes would do nothing and pass any test. Such a module
/// is read as if clang had been given `-Xclang -disable-O0-optnone`. In any other, `optnone` holds.
pub fn transform(registry: &Registry, pipeline: &str, text: &str) -> Result<Transformed> {
    transform_with(&registry.pipeline(pipeline)?, text)
}

/// [`transform`], which also runs each function that a Rust pass changes, before and after, on many inputs.
///
/// It fails if one differs. It also fails if functions changed and none could be checked, and says why: the test would
/// prove nothing. In a pipeline with no Rust pass, LLVM's are checked.
pub fn transform_and_validate(registry: &Registry, pipeline: &str, text: &str) -> Result<Transformed> {
    let options = TestOptions { validate: true, ..TestOptions::default() };
    transform_source(&registry.pipeline(pipeline)?, &Source::bytes("test.ll", text), &options)
}

/// [`transform`], with a file of text or bitcode.
pub fn transform_file(registry: &Registry, pipeline: &str, path: impl AsRef<Path>) -> Result<Transformed> {
    transform_source(&registry.pipeline(pipeline)?, &Source::file(path.as_ref()), &TestOptions::default())
}

/// [`transform`], with a pipeline that is built already.
pub fn transform_with(pipeline: &Pipeline, text: &str) -> Result<Transformed> {
    transform_source(pipeline, &Source::bytes("test.ll", text), &TestOptions::default())
}

/// [`transform`], with any source, such as [bytes of bitcode](Source::bytes), and with options.
pub fn transform_source(pipeline: &Pipeline, source: &Source, options: &TestOptions) -> Result<Transformed> {
    let context = Context::create();
    let mut module = load(source, &context, options)?;
    let has_debug_info = ir::Module::view(&module, |view| view.named_metadata("llvm.dbg.cu").is_some());
    let has_scalable_values = ir::Module::view(&module, has_scalable_values);
    let before = stable_text(&module);
    let validate = match options.validate {
        false => Validate::Off,
        true if pipeline.table.has_rust_passes() => Validate::Rust,
        true => Validate::All,
    };
    let outcome = run_watched(pipeline, &mut module, validate)?;
    require_a_check(outcome.validation())?;
    let after = stable_text(&module);
    if !outcome.changed() && after != before {
        let error = Error::new("the IR has changed, though no pass made an edit");
        return Err(error.help("`read_inkwell` and `Module::view` are only for reading; use `edit().inkwell()`"));
    }
    if !has_debug_info && !has_scalable_values {
        // A context of its own, or named types would be renumbered.
        let context = Context::create();
        let mut copy = load(source, &context, options)?;
        Registry::new().pipeline("debugify")?.run(&mut copy)?;
        run_watched(pipeline, &mut copy, Validate::Off)?;
    }
    Ok(Transformed { before, after, outcome })
}

/// LLVM ends the process when it makes up debug information for one.
fn has_scalable_values(module: ir::Module<'_>) -> bool {
    let mut types = module.definitions().flat_map(ir::Function::instructions).map(|it| it.ty());
    types.any(|ty| ty.is_sized() && ty.kind() != ir::TypeKind::Other && module.size_of(ty).is_none())
}

fn require_a_check(validation: &Validation) -> Result<()> {
    if validation.checked > 0 || validation.unchecked.is_empty() {
        return Ok(());
    }
    let mut error = Error::new("none of the functions that changed could be checked");
    error.diagnostic_mut().detail = Some(validation.unchecked.iter().map(|it| format!("{it}\n")).collect());
    Err(error.help("give the test a function that can be run, or use `transform`").with_validation(validation.clone()))
}

fn load<'c>(source: &Source, context: &'c Context, options: &TestOptions) -> Result<Module<'c>> {
    let module = source.load(context)?;
    if !options.keep_optnone && ir::Module::view(&module, is_unoptimized_by_clang) {
        for function in module.get_functions() {
            function.remove_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id("optnone"));
        }
    }
    Ok(module)
}

/// Only at `-O0` does clang keep the inliner from every function that it need not inline.
fn is_unoptimized_by_clang(module: ir::Module<'_>) -> bool {
    let mut producers = module.named_metadata("llvm.ident").into_iter().flatten().flat_map(ir::Node::operands);
    let is_clang = |it: Metadata<'_, '_>| matches!(it, Metadata::String(it) if it.windows(5).any(|it| it == b"clang"));
    let has = |function: Function<'_>, name| function.attributes().get(Slot::Function, name).is_some();
    producers.any(is_clang) && module.definitions().all(|it| has(it, "noinline") || has(it, "alwaysinline"))
}

fn stable_text(module: &Module<'_>) -> String {
    let text = ir::Module::view(module, |view| view.to_string());
    let is_noise =
        |line: &&str| line.is_empty() || line.starts_with("; ModuleID") || line.starts_with("source_filename");
    text.lines().skip_while(is_noise).map(|line| format!("{line}\n")).collect()
}

fn run_watched(pipeline: &Pipeline, module: &mut Module<'_>, validate: Validate) -> Result<Outcome> {
    let options = RunOptions { verify_each: true, remarks: true, validate, ..RunOptions::default() };
    let mut watch = DebugInfoWatch::default();
    let outcome = pipeline.run_with(module, &options, &mut [&mut watch])?;
    watch.loss.map_or(Ok(outcome), Err)
}
