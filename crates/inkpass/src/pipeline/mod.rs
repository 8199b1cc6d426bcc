//! Pipelines: parsed, checked and ready to run.

pub(crate) mod catalog;
pub(crate) mod lower;
mod step;
pub(crate) mod syntax;

use std::fmt;

use self::lower::{Lowering, Table};
use self::step::flatten;
pub use self::step::{OptLevel, Step};
pub use self::syntax::MAX_NESTING;
use crate::registry::Definition;
use crate::versions::{HAS_VECTORIZER_END, LLVM_MAJOR};
use crate::{Error, ErrorKind, ExtensionPoint, Level, Registry, Result};

/// A checked sequence of passes, from [`Registry::pipeline`] or [`Registry::build`].
///
/// It is `Send + Sync` and can run any number of times. It prints as text that parses to itself.
#[derive(Clone)]
pub struct Pipeline {
    registry: Registry,
    text: String,
    /// The text for LLVM's parser.
    pub(crate) lowered: String,
    pub(crate) extensions: Vec<(ExtensionPoint, String)>,
    pub(crate) table: Table,
}

pub(crate) fn level_of(point: ExtensionPoint) -> Level {
    use ExtensionPoint::*;
    match point {
        CgsccOptimizerLate => Level::Cgscc,
        Peephole | ScalarOptimizerLate | VectorizerStart | VectorizerEnd => Level::Function,
        LateLoopOptimizations | LoopOptimizerEnd => Level::Loop,
        _ => Level::Module,
    }
}

/// Lowers `text` for an extension point. The result is empty if it has no passes.
pub(crate) fn lower_extension(
    registry: &Registry,
    table: &mut Table,
    point: ExtensionPoint,
    text: &str,
) -> Result<String> {
    if point == ExtensionPoint::VectorizerEnd && !HAS_VECTORIZER_END {
        let problem = format!("LLVM {LLVM_MAJOR} has no extension point at the end of the vectorizer");
        return Err(Error::of_kind(ErrorKind::Usage, problem).help("use the optimizer's last, or LLVM 21"));
    }
    let level = level_of(point);
    let list = Lowering::new(registry, table).list(text, &syntax::parse(text)?, level)?;
    // LLVM would infer a level from the first name, or refuse one that it has to nest.
    Ok(if list.is_empty() || level == Level::Loop { list } else { format!("{}({list})", catalog::level_name(level)) })
}

impl Registry {
    /// Parses and checks a pipeline in the syntax of opt's `-passes`.
    pub fn pipeline(&self, text: &str) -> Result<Pipeline> {
        Pipeline::parse(self.clone(), text)
    }

    /// Checks a pipeline that was built in code.
    pub fn build(&self, steps: impl IntoIterator<Item = Step>) -> Result<Pipeline> {
        let mut registry = self.clone();
        let text = flatten(steps, &mut registry)?;
        Pipeline::parse(registry, &text)
    }

    /// Registers `name` as short for `pipeline`, whose passes must be known already.
    pub fn named_pipeline(&mut self, name: &str, help: &str, pipeline: &str) -> Result<()> {
        self.pipeline(pipeline)?;
        self.define(name, help, Definition::Pipeline(pipeline.to_owned()))
    }
}

impl Pipeline {
    fn parse(registry: Registry, text: &str) -> Result<Self> {
        let elements = syntax::parse(text)?;
        let mut table = Table::default();
        let lowered = Lowering::new(&registry, &mut table).whole(text, &elements)?;
        Ok(Self { registry, text: syntax::print(&elements), lowered, extensions: Vec::new(), table })
    }

    /// Runs the passes in `text` at `point` of each `default<On>` in this pipeline.
    pub fn extend(&mut self, point: ExtensionPoint, text: &str) -> Result<()> {
        let lowered = lower_extension(&self.registry, &mut self.table, point, text)?;
        self.extensions.extend(Some((point, lowered)).filter(|(_, lowered)| !lowered.is_empty()));
        Ok(())
    }

    /// [`extend`](Self::extend), with steps built in code.
    pub fn extend_with(&mut self, point: ExtensionPoint, steps: impl IntoIterator<Item = Step>) -> Result<()> {
        let text = flatten(steps, &mut self.registry)?;
        self.extend(point, &text)
    }

    /// Whether it holds the Rust pass called `name`: by itself, in a named pipeline or at an extension point.
    pub fn holds(&self, name: &str) -> bool {
        self.table.entries.iter().any(|entry| matches!(entry, lower::Entry::Pass { name: own, .. } if own == name))
    }

    /// Whether its text alone decides what it does: it has only LLVM's passes, none at an extension point, and no plugin
    /// could add any.
    pub fn is_plain(&self) -> bool {
        self.extensions.is_empty() && self.table.entries.is_empty() && crate::process::pass_plugins().is_empty()
    }

    /// The registry that the pipeline came from, with any passes that its steps brought.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pipeline").field(&self.text).finish()
    }
}
