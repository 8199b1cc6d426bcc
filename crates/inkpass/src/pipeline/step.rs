//! Pipelines built in code.

use std::fmt;
use std::sync::Arc;

use super::lower::NEED_MEMORY_SSA;
use crate::pass::AnyPass;
use crate::{Error, ErrorKind, FunctionPass, LoopPass, ModulePass, Registry, Result};

/// A level of LLVM's default pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptLevel {
    /// Only what is required.
    O0,
    /// Quick optimizations.
    O1,
    /// Most optimizations.
    O2,
    /// Also those that cost time and size.
    O3,
    /// For size.
    Os,
    /// For size above all.
    Oz,
}

/// One element of a pipeline, for [`Registry::build`]. It prints as the text that means the same.
///
/// ```
/// use inkpass::{OptLevel, Registry, Step};
///
/// let steps = [
///     Step::function([Step::named("sroa").flag("preserve-cfg"), Step::named("instcombine")]),
///     Step::default_pipeline(OptLevel::O2),
/// ];
/// let pipeline = Registry::new().build(steps)?;
/// assert_eq!(pipeline.to_string(), "function(sroa<preserve-cfg>,instcombine),default<O2>");
/// # Ok::<(), inkpass::Error>(())
/// ```
#[derive(Clone)]
pub struct Step {
    name: String,
    options: Vec<String>,
    inner: Option<Vec<Step>>,
    instance: Option<AnyPass>,
}

impl Step {
    /// One of LLVM's passes, or a registered pass or pipeline.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), options: Vec::new(), inner: None, instance: None }
    }

    /// A function pass that needs no registration. `name`, which must be free, is for messages and printing.
    pub fn function_pass(name: &str, pass: impl FunctionPass) -> Self {
        Self { instance: Some(AnyPass::Function(Arc::new(pass))), ..Self::named(name) }
    }

    /// A module pass that needs no registration. `name`, which must be free, is for messages and printing.
    pub fn module_pass(name: &str, pass: impl ModulePass) -> Self {
        Self { instance: Some(AnyPass::Module(Arc::new(pass))), ..Self::named(name) }
    }

    /// A loop pass that needs no registration. `name`, which must be free, is for messages and printing.
    pub fn loop_pass(name: &str, pass: impl LoopPass) -> Self {
        Self { instance: Some(AnyPass::Loop(Arc::new(pass))), ..Self::named(name) }
    }

    /// `default<On>`.
    pub fn default_pipeline(level: OptLevel) -> Self {
        Self::named("default").flag(&format!("{level:?}"))
    }

    /// `name(steps)`, for any of LLVM's groups.
    pub fn group(name: &str, steps: impl IntoIterator<Item = Self>) -> Self {
        Self { inner: Some(steps.into_iter().collect()), ..Self::named(name) }
    }

    /// `function(steps)`.
    pub fn function(steps: impl IntoIterator<Item = Self>) -> Self {
        Self::group("function", steps)
    }

    /// `cgscc(steps)`.
    pub fn cgscc(steps: impl IntoIterator<Item = Self>) -> Self {
        Self::group("cgscc", steps)
    }

    /// `loop(steps)`, or `loop-mssa(steps)` if one of them needs that, as `licm` does.
    pub fn loops(steps: impl IntoIterator<Item = Self>) -> Self {
        let steps: Vec<_> = steps.into_iter().collect();
        let needs_memory_ssa = steps.iter().any(|step| NEED_MEMORY_SSA.contains(&step.name.as_str()));
        Self::group(if needs_memory_ssa { "loop-mssa" } else { "loop" }, steps)
    }

    /// `fixpoint<max=N>(steps)`.
    pub fn fixpoint(max_rounds: u32, steps: impl IntoIterator<Item = Self>) -> Self {
        Self::group("fixpoint", steps).option("max", max_rounds)
    }

    /// Adds an option that has no value.
    pub fn flag(mut self, name: &str) -> Self {
        self.options.push(name.to_owned());
        self
    }

    /// Adds the option `name=value`.
    pub fn option(self, name: &str, value: impl fmt::Display) -> Self {
        self.flag(&format!("{name}={value}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.options.is_empty() {
            write!(f, "<{}>", self.options.join(";"))?;
        }
        self.inner.iter().try_for_each(|inner| write!(f, "({})", join(inner)))
    }
}

fn join(steps: &[Step]) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(",")
}

/// The text of `steps`, with their own passes added to `registry`.
pub(crate) fn flatten(steps: impl IntoIterator<Item = Step>, registry: &mut Registry) -> Result<String> {
    let steps: Vec<_> = steps.into_iter().collect();
    let mut added: Vec<&AnyPass> = Vec::new();
    let mut pending: Vec<_> = steps.iter().collect();
    while let Some(step) = pending.pop() {
        // Text that would read back as something else must not become part of the pipeline.
        let bad_name = Some(&step.name).filter(|name| name.contains([',', '(', ')', '<', '>']));
        if let Some(text) = bad_name.or(step.options.iter().find(|option| option.contains([';', '<', '>']))) {
            return Err(Error::of_kind(
                ErrorKind::Usage,
                format!("`{text}` cannot be one name or option in a pipeline"),
            )
            .help("give options with `Step::option` and `Step::flag`, or parse text with `Registry::pipeline`"));
        }
        if let Some(pass) = step.instance.as_ref().filter(|pass| !added.iter().any(|other| other.is(pass))) {
            registry.add_instance(&step.name, pass.clone())?;
            added.push(pass);
        }
        pending.extend(step.inner.iter().flatten());
    }
    Ok(join(&steps))
}
