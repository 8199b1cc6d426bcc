//! Names for passes and pipelines.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::device::Device;
use crate::ir::Module;
use crate::pass::AnyPass;
use crate::pipeline::catalog;
use crate::{Error, ErrorKind, FunctionPass, Level, LoopPass, ModulePass, Options, Result};

type Factory = Arc<dyn Fn(&mut Options<'_>) -> Result<AnyPass> + Send + Sync>;

type FindDevice = Arc<dyn Fn(Module<'_>) -> Option<Rc<dyn Device>> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Definition {
    Pass(Level, Factory),
    Pipeline(String),
}

/// The Rust passes and named pipelines that a pipeline may use. LLVM's own passes are always there.
#[derive(Clone, Default)]
pub struct Registry {
    entries: IndexMap<String, (String, Definition)>,
    devices: Vec<FindDevice>,
}

impl Registry {
    /// A registry with LLVM's passes only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a function pass. `make` is called for each use of the name, with its options.
    ///
    /// A name that is taken, here or by LLVM, is refused.
    pub fn function_pass<P: FunctionPass>(
        &mut self,
        name: &str,
        help: &str,
        make: impl Fn(&mut Options<'_>) -> Result<P> + Send + Sync + 'static,
    ) -> Result<()> {
        let factory = Arc::new(move |options: &mut Options<'_>| Ok(AnyPass::Function(Arc::new(make(options)?))));
        self.define(name, help, Definition::Pass(Level::Function, factory))
    }

    /// Registers a module pass, as [`function_pass`](Self::function_pass) does a function pass.
    pub fn module_pass<P: ModulePass>(
        &mut self,
        name: &str,
        help: &str,
        make: impl Fn(&mut Options<'_>) -> Result<P> + Send + Sync + 'static,
    ) -> Result<()> {
        let factory = Arc::new(move |options: &mut Options<'_>| Ok(AnyPass::Module(Arc::new(make(options)?))));
        self.define(name, help, Definition::Pass(Level::Module, factory))
    }

    /// Registers a loop pass, as [`function_pass`](Self::function_pass) does a function pass.
    pub fn loop_pass<P: LoopPass>(
        &mut self,
        name: &str,
        help: &str,
        make: impl Fn(&mut Options<'_>) -> Result<P> + Send + Sync + 'static,
    ) -> Result<()> {
        let factory = Arc::new(move |options: &mut Options<'_>| Ok(AnyPass::Loop(Arc::new(make(options)?))));
        self.define(name, help, Definition::Pass(Level::Loop, factory))
    }

    /// Tells [validation](crate::RunOptions::validate) how to run the kernels of each module for which `find` gives a
    /// device. Where two do, the later one wins.
    pub fn device(&mut self, find: impl Fn(Module<'_>) -> Option<Rc<dyn Device>> + Send + Sync + 'static) {
        self.devices.push(Arc::new(find));
    }

    /// The device that runs `module`, if it is for one that has been registered.
    pub fn device_for(&self, module: Module<'_>) -> Option<Rc<dyn Device>> {
        self.devices.iter().rev().find_map(|find| find(module))
    }

    pub(crate) fn add_instance(&mut self, name: &str, pass: AnyPass) -> Result<()> {
        let level = pass.level();
        self.define(name, "", Definition::Pass(level, Arc::new(move |_: &mut Options<'_>| Ok(pass.clone()))))
    }

    pub(crate) fn define(&mut self, name: &str, help: &str, definition: Definition) -> Result<()> {
        let refuse =
            |reason: &str| Err(Error::of_kind(ErrorKind::Usage, format!("cannot register `{name}`: {reason}")));
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            return refuse("a name is made of ASCII letters, digits, `-`, `_` and `.`");
        }
        if self.entries.contains_key(name) {
            return refuse("the name is registered already");
        }
        if catalog::names().any(|taken| taken == name) {
            return refuse("LLVM has a pass or group of that name");
        }
        self.entries.insert(name.to_owned(), (help.to_owned(), definition));
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Definition> {
        self.entries.get(name).map(|(_, definition)| definition)
    }

    /// The names of the registered passes and pipelines, in the order of registration.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// The text of `-print-passes`: the registered passes with their options, then LLVM's.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        let sections = [
            ("module passes", Some(Level::Module)),
            ("function passes", Some(Level::Function)),
            ("loop passes", Some(Level::Loop)),
            ("pipelines", None),
        ];
        for (title, wanted) in sections {
            let mut heading = Some(format!("inkpass {title}:\n"));
            for (name, (help, definition)) in &self.entries {
                let (level, lines) = match definition {
                    Definition::Pipeline(body) => (None, vec![body.clone()]),
                    Definition::Pass(level, make) => {
                        let mut options = Options::parse("", name, 0..0);
                        // Only what it asks for matters here, not whether it likes its defaults.
                        drop(make(&mut options));
                        (
                            Some(*level),
                            options.declared.iter().map(|it| format!("<{}>  {}", it.usage, it.help)).collect(),
                        )
                    }
                };
                if level == wanted {
                    let _ = writeln!(text, "{}  {name}  {help}", heading.take().unwrap_or_default());
                    for line in lines {
                        let _ = writeln!(text, "      {line}");
                    }
                }
            }
        }
        text + catalog::listing()
    }
}
