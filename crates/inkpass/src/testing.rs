//! A test kit for passes: from IR text and a pipeline to text that is fit for a snapshot.
//!
//! ```
//! let registry = inkpass::Registry::new();
//! let ir = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";
//! let result = inkpass::testing::transform(&registry, "instcombine", ir)?;
//! assert!(result.diff().contains("+  ret i32 %x"));
//! # Ok::<(), inkpass::Error>(())
//! ```

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use crate::inkwell::context::Context;
use crate::ir::{self, Function, Instruction, Opcode};
use crate::{Diagnostic, Error, Observer, Outcome, PassEvent, Pipeline, Registry, Result, RunOptions, Source};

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

/// Runs `pipeline` on the IR in `text`, verifying after each pass.
///
/// It fails if a Rust pass drops a function's subprogram, a variable or an instruction's location, or
/// adds an instruction with none. IR with no debug information is run a second time with some made up.
pub fn transform(registry: &Registry, pipeline: &str, text: &str) -> Result<Transformed> {
    transform_with(&registry.pipeline(pipeline)?, text)
}

/// [`transform`], with a pipeline that is built already.
pub fn transform_with(pipeline: &Pipeline, text: &str) -> Result<Transformed> {
    let context = Context::create();
    let source = Source::bytes("test.ll", text);
    let mut module = source.load(&context)?;
    let has_debug_info = ir::Module::view(&module, |view| view.named_metadata("llvm.dbg.cu").is_some());
    let before = stable_text(&module);
    let outcome = run_watched(pipeline, &mut module)?;
    if !has_debug_info {
        // A context of its own, or named types would be renumbered.
        let context = Context::create();
        let mut copy = source.load(&context)?;
        Registry::new().pipeline("debugify")?.run(&mut copy)?;
        run_watched(pipeline, &mut copy)?;
    }
    Ok(Transformed { before, after: stable_text(&module), outcome })
}

fn stable_text(module: &crate::inkwell::module::Module<'_>) -> String {
    let text = ir::Module::view(module, |view| view.to_string());
    let is_noise =
        |line: &&str| line.is_empty() || line.starts_with("; ModuleID") || line.starts_with("source_filename");
    text.lines().skip_while(is_noise).map(|line| format!("{line}\n")).collect()
}

fn run_watched(pipeline: &Pipeline, module: &mut crate::inkwell::module::Module<'_>) -> Result<Outcome> {
    let options = RunOptions { verify_each: true, remarks: true, ..RunOptions::default() };
    let mut watch = DebugInfoWatch::default();
    let outcome = pipeline.run_with(module, &options, &mut [&mut watch])?;
    watch.loss.map_or(Ok(outcome), Err)
}

/// The debug information of one function, before a pass.
struct Described {
    /// By a hash of the handle, as handles cannot outlive the event.
    has_location: HashMap<u64, bool>,
    variables: BTreeSet<String>,
    blocks: usize,
}

#[derive(Default)]
struct DebugInfoWatch {
    hasher: RandomState,
    before: HashMap<Vec<u8>, Described>,
    loss: Option<Error>,
}

fn functions_of<'ir>(pass: &PassEvent<'ir>) -> Vec<Function<'ir>> {
    if pass.functions().is_empty() { pass.module().definitions().collect() } else { pass.functions().to_vec() }
}

impl DebugInfoWatch {
    fn loss_in(&self, function: Function<'_>) -> Option<String> {
        let before = self.before.get(&function.name_bytes())?;
        if function.subprogram().is_none() {
            return Some("the function's `DISubprogram`".to_owned());
        }
        let had_location = |it: &Instruction<'_>| before.has_location.get(&self.hasher.hash_one(it)).copied();
        let instructions: Vec<_> = function.instructions().collect();
        for (index, run) in instructions.split(|it| it.location().is_some()).enumerate() {
            // As in a front end's output, what sets up the frame belongs to no source line. Nor does what
            // was built beside an instruction that had none to pass on.
            let is_excused = index == 0 || run.iter().any(|it| had_location(it) == Some(false));
            let needs_one = |it: &Instruction<'_>| !is_excused && !matches!(it.opcode(), Opcode::Phi | Opcode::Alloca);
            if let Some(instruction) = run.iter().find(|it| had_location(it).unwrap_or_else(|| needs_one(it))) {
                return Some(format!("the location of `{instruction}`"));
            }
        }
        let after: BTreeSet<_> = function.debug_variables().into_iter().collect();
        let lost = before.variables.difference(&after).next().filter(|_| function.blocks().len() >= before.blocks)?;
        Some(format!("the variable `{lost}`"))
    }
}

impl Observer for DebugInfoWatch {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        let describe = |function: Function<'_>| Described {
            has_location: function
                .instructions()
                .map(|it| (self.hasher.hash_one(it), it.location().is_some()))
                .collect(),
            variables: function.debug_variables().into_iter().collect(),
            blocks: function.blocks().len(),
        };
        if pass.is_rust() {
            let described = functions_of(pass).into_iter().filter(|function| function.subprogram().is_some());
            self.before = described.map(|function| (function.name_bytes(), describe(function))).collect();
        }
    }

    fn after_pass(&mut self, pass: &PassEvent<'_>, changed: bool) {
        if !pass.is_rust() || !changed || self.loss.is_some() {
            return;
        }
        self.loss = functions_of(pass).into_iter().find_map(|function| {
            let message = format!("pass `{}` dropped debug information: {}", pass.name(), self.loss_in(function)?);
            Some(Error::new(message).map(|diagnostic| Diagnostic { function: Some(function.name()), ..diagnostic }))
        });
    }
}
