//! Linking in what a module needs from libraries.

use inkpass_llvm::linking::{self, Failure, Libraries, Origin};

use crate::codegen::architecture;
use crate::diagnostic::from_message;
use crate::inkwell::context::ContextRef;
use crate::inkwell::module::Module;
use crate::{Diagnostic, Error, ErrorKind, Result, Source, ir};

type NameFilter<'c> = Box<dyn Fn(&[u8]) -> bool + 'c>;
type Companion<'c> = Box<dyn Fn(&[u8]) -> Option<Vec<u8>> + 'c>;

/// Definitions for a [`Linker`] to choose from.
pub struct Library<'c> {
    name: String,
    origin: Origin<'c>,
    filters: Vec<NameFilter<'c>>,
}

impl<'c> Library<'c> {
    /// A valid module. Its module flags, constructors and `llvm.used` always come along.
    pub fn new(module: Module<'c>) -> Self {
        Self { name: ir::Module::view(&module, |it| it.name()), origin: Origin::Loaded(module), filters: Vec::new() }
    }

    /// The bitcode of a compiler's builtins, such as libclc. Only the functions that are needed are read.
    ///
    /// It is trusted, and not verified. It takes the triple and data layout of the module that it is linked into,
    /// and brings no module flags or debug information. What comes from it ends up internal, and its functions
    /// get those of the string `attributes` that they lack. `context` is that module's.
    pub fn builtins(source: &Source, context: ContextRef<'c>, attributes: &[(&str, &str)]) -> Result<Self> {
        let attributes = attributes.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
        let origin = Origin::Builtins { context, bitcode: source.contents()?.into_owned(), attributes };
        Ok(Self { name: source.name().display().to_string(), origin, filters: Vec::new() })
    }

    /// Leaves out the definitions whose names `is_left_out` picks. The library's own uses of them stay unresolved.
    pub fn without(mut self, is_left_out: impl Fn(&[u8]) -> bool + 'c) -> Self {
        self.filters.push(Box::new(is_left_out));
        self
    }

    /// The name of its module or file.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Brings into one module the definitions that it needs, and those that they need.
///
/// The libraries may need each other in any order. The module's own definition of a name wins, then that of the
/// first library to have one, except that a `weak` one yields to a later strong one.
#[derive(Default)]
pub struct Linker<'c> {
    libraries: Libraries<'c>,
    /// The name and triple of each library.
    described: Vec<(String, String)>,
    /// The first strong symbol that two libraries define, and those two.
    duplicate: Option<(String, usize, usize)>,
    companion: Option<Companion<'c>>,
}

impl<'c> Linker<'c> {
    /// A linker with no libraries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a library after those that are there.
    pub fn add(&mut self, Library { name, origin, filters }: Library<'c>) -> Result<()> {
        let index = self.described.len();
        let is_left_out = |symbol: &[u8]| filters.iter().any(|filter| filter(symbol));
        let mut on_duplicate = |symbol: &[u8], first| {
            self.duplicate.get_or_insert_with(|| (String::from_utf8_lossy(symbol).into_owned(), first, index));
        };
        let triple = self.libraries.add(origin, &is_left_out, &mut on_duplicate).map_err(|(_, cause)| {
            Error::of_kind(ErrorKind::Input, format!("cannot read the library `{name}`: {cause}"))
        })?;
        self.described.push((name, triple));
        Ok(())
    }

    /// With each definition, also brings in the one that `companion` names for it, if a library has that.
    pub fn bring_along(&mut self, companion: impl Fn(&[u8]) -> Option<Vec<u8>> + 'c) {
        self.companion = Some(Box::new(companion));
    }

    /// Each symbol that can be linked in, with the name of the library that it would come from, in no fixed order.
    pub fn definitions(&self) -> impl Iterator<Item = (&[u8], &str)> {
        self.libraries.definitions().map(|(symbol, library)| (symbol, self.described[library].0.as_str()))
    }

    /// Fails if two of the libraries have a strong definition of one name, as a system's linker does.
    pub fn refuse_duplicates(&self, module: &Module<'c>) -> Result<()> {
        let Some((symbol, first, second)) = &self.duplicate else { return Ok(()) };
        Err(self.error(module, (*second, format!("`{}` defines `{symbol}` too", self.described[*first].0))))
    }

    /// Defines what `module` declares, as far as the libraries can, and returns LLVM's warnings.
    ///
    /// Call it again once the module declares more, and [`finish`](Self::finish) before anything optimizes it.
    /// The libraries must share its `Context` and architecture.
    pub fn link(&mut self, module: &mut Module<'c>) -> Result<Vec<Diagnostic>> {
        let (name, triple) = ir::Module::view(module, |view| (view.name(), view.triple()));
        for (index, (_, other)) in self.described.iter().enumerate() {
            if !other.is_empty() && !triple.is_empty() && architecture(other) != architecture(&triple) {
                let cause = format!("it is for `{other}` and the module for `{triple}`");
                return Err(self.error(module, (index, cause)).help("use the library that was built for this target"));
            }
        }
        if let Some(index) = self.libraries.foreign_to(module) {
            let cause = "they come from two inkwell Contexts".to_owned();
            return Err(self.error(module, (index, cause)).help("load both with one `Context`"));
        }
        let companion = |symbol: &[u8]| self.companion.as_ref()?(symbol);
        let said = self.libraries.link(module, &companion).map_err(|failure| self.error(module, failure))?;
        Error::check(
            said.into_iter().map(|(_, it)| Diagnostic { input: Some(name.clone()), ..from_message(it) }).collect(),
        )
    }

    /// Ends the linking: what was internal to a library, and all builtins, become internal to `module`.
    pub fn finish(self, module: &mut Module<'c>) {
        self.libraries.finish(module);
    }

    fn error(&self, module: &Module<'c>, (library, cause): Failure) -> Error {
        let name = ir::Module::view(module, |view| view.name());
        Error::of_kind(ErrorKind::Input, format!("cannot link `{}` into `{name}`: {cause}", self.described[library].0))
            .map(|diagnostic| Diagnostic { input: Some(name), ..diagnostic })
    }
}

/// Links into `module` the definitions that it needs from `libraries`, and returns the linker's warnings.
///
/// The libraries may need each other, in any order. All must share the module's `Context` and architecture,
/// and no two may have a strong definition of one name. [`Linker`] gives more control.
pub fn link<'c>(module: &mut Module<'c>, libraries: impl IntoIterator<Item = Module<'c>>) -> Result<Vec<Diagnostic>> {
    let mut linker = Linker::new();
    for library in libraries {
        linker.add(Library::new(library))?;
    }
    linker.refuse_duplicates(module)?;
    let warnings = linker.link(module)?;
    linker.finish(module);
    Ok(warnings)
}

/// Moves every pointer and variable of a valid module from one address space to another, and verifies the result.
///
/// Functions must lie in neither. The module's earlier inkwell values must not be used afterwards.
pub fn change_address_space(module: &mut Module<'_>, from: u32, to: u32) -> Result<()> {
    if !linking::change_address_space(module, from, to) {
        return Err(Error::of_kind(
            ErrorKind::Usage,
            format!("cannot leave address space {from}: functions lie in it"),
        ));
    }
    crate::verify(module)
}
