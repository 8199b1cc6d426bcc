//! Files, compile units, subprograms and lexical blocks.

use std::path::PathBuf;

use super::fields::MOST_LAYERS;
use super::handles::{
    CompileUnit, File, GlobalVariable, LexicalBlock, LocalScope, LocalVariable, Scope, Subprogram, Type,
};
use crate::enums::DebugClass;
use crate::ffi::Str;
use crate::ir::handles::{Function, Module, Node};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    safe fn ink_new_file<'ir>(module: Module<'ir>, name: Str<'_>, directory: Str<'_>) -> File<'ir>;
    safe fn ink_new_lexical_block<'ir>(
        scope: LocalScope<'ir>,
        file: Option<File<'ir>>,
        line: u32,
        column: u32,
    ) -> LexicalBlock<'ir>;
}

/// What a [`Scope`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScopeKind<'ir> {
    /// A file.
    File(File<'ir>),
    /// A compile unit.
    CompileUnit(CompileUnit<'ir>),
    /// A function.
    Subprogram(Subprogram<'ir>),
    /// A block in a function.
    LexicalBlock(LexicalBlock<'ir>),
    /// A type, such as the class of a method.
    Type(Type<'ir>),
    /// A namespace of C++, or a module of Rust.
    Namespace,
    /// Anything else, such as a module of Fortran.
    Other,
}

impl<'ir> Module<'ir> {
    /// The compile units. A module that was linked from several has several.
    pub fn compile_units(self) -> Snapshot<CompileUnit<'ir>> {
        snapshot(self.named_metadata("llvm.dbg.cu").into_iter().flatten().filter_map(CompileUnit::from_node))
    }
}

impl<'ir> Function<'ir> {
    /// What the source says of the function, if there is debug information.
    pub fn debug_subprogram(self) -> Option<Subprogram<'ir>> {
        Subprogram::from_node(self.metadata("dbg")?)
    }
}

impl<'ir> Scope<'ir> {
    /// What the scope is.
    pub fn kind(self) -> ScopeKind<'ir> {
        let kind = match self.debug_class() {
            DebugClass::File => File::from_node(*self).map(ScopeKind::File),
            DebugClass::CompileUnit => CompileUnit::from_node(*self).map(ScopeKind::CompileUnit),
            DebugClass::Subprogram => Subprogram::from_node(*self).map(ScopeKind::Subprogram),
            DebugClass::LexicalBlock => LexicalBlock::from_node(*self).map(ScopeKind::LexicalBlock),
            DebugClass::Type => Type::from_node(*self).map(ScopeKind::Type),
            DebugClass::Namespace => Some(ScopeKind::Namespace),
            _ => None,
        };
        kind.unwrap_or(ScopeKind::Other)
    }

    /// The name in the source. Empty if there is none.
    pub fn name(self) -> String {
        self.fields().name.text()
    }

    /// The name after those of the namespaces, types and functions round it, as in `std::vector<int>::size`.
    pub fn qualified_name(self) -> String {
        let outer = self.ancestors().skip(1).filter(|scope| scope.debug_class() != DebugClass::File);
        let mut names = vec![self.name()];
        names.extend(outer.map(Self::name).filter(|name| !name.is_empty()));
        names.reverse();
        names.join("::")
    }

    /// The scope that this one is in.
    pub fn parent(self) -> Option<Self> {
        Self::from_node(self.fields().scope?)
    }

    fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent()).take(MOST_LAYERS)
    }

    /// The file.
    pub fn file(self) -> Option<File<'ir>> {
        File::from_node(self.fields().file?)
    }

    /// The line where it begins, counted from 1; 0 if unknown.
    pub fn line(self) -> u32 {
        self.fields().line
    }

    /// Whether the compiler made it up.
    pub fn is_artificial(self) -> bool {
        self.fields().is_artificial()
    }
}

impl<'ir> File<'ir> {
    /// The file called `name`, which is relative to `directory` unless it is absolute.
    pub fn new(module: Module<'ir>, name: &str, directory: &str) -> Self {
        ink_new_file(module, Str::new(name), Str::new(directory))
    }

    /// The directory that the compiler ran in.
    pub fn directory(self) -> String {
        self.fields().directory.text()
    }

    /// The directory and the name together.
    pub fn path(self) -> PathBuf {
        PathBuf::from(self.directory()).join(self.name())
    }
}

impl<'ir> CompileUnit<'ir> {
    /// The compiler and its version.
    pub fn producer(self) -> String {
        self.fields().linkage_name.text()
    }

    /// Whether the compiler was asked to optimize.
    pub fn is_optimized(self) -> bool {
        self.fields().is_optimized
    }

    /// Whether it describes variables and types, and not only lines.
    pub fn describes_variables(self) -> bool {
        self.fields().has_variables
    }

    /// Whether any of it reaches the object file. A unit that is there only for remarks or profiles does not.
    pub fn is_emitted(self) -> bool {
        self.fields().code != 0
    }

    /// Whether it gives only the assembler's `.file` and `.loc` lines, and no debug sections.
    pub fn is_directives_only(self) -> bool {
        const DIRECTIVES_ONLY: u32 = 3;
        self.fields().code == DIRECTIVES_ONLY
    }

    /// Its global variables, even those that were optimized away.
    pub fn globals(self) -> Snapshot<GlobalVariable<'ir>> {
        let variable = |pair: Node<'ir>| GlobalVariable::from_node(pair.fields().variable?);
        snapshot(self.fields().entries().flatten().filter_map(variable))
    }
}

impl<'ir> LocalScope<'ir> {
    /// The function that this scope is, or is in. Only broken debug information has none.
    pub fn subprogram(self) -> Option<Subprogram<'ir>> {
        Subprogram::from_node(*self.ancestors().find(|scope| scope.debug_class() != DebugClass::LexicalBlock)?)
    }

    /// A new block inside this scope, which is part of the module once a location or variable is in it.
    pub fn new_block(self, line: u32, column: u32) -> LexicalBlock<'ir> {
        // LLVM has 16 bits for a column.
        ink_new_lexical_block(self, self.file(), line, u16::try_from(column).unwrap_or(0).into())
    }
}

impl LexicalBlock<'_> {
    /// The column where it begins, counted from 1; 0 if unknown.
    pub fn column(self) -> u32 {
        self.fields().column
    }
}

impl<'ir> Subprogram<'ir> {
    /// The symbol, if that is not the name.
    pub fn linkage_name(self) -> Option<String> {
        self.fields().linkage_name()
    }

    /// Its [function type](super::TypeKind::Function).
    pub fn ty(self) -> Option<Type<'ir>> {
        Type::from_node(self.fields().ty?)
    }

    /// The compile unit of a definition.
    pub fn unit(self) -> Option<CompileUnit<'ir>> {
        CompileUnit::from_node(self.fields().unit?)
    }

    /// The declaration of a method, inside its class.
    pub fn declaration(self) -> Option<Self> {
        Self::from_node(self.fields().declaration?)
    }

    /// Whether it describes code, and not only a declaration.
    pub fn is_definition(self) -> bool {
        self.fields().is_definition
    }

    /// Whether only its own compile unit can name it, as with `static` in C.
    pub fn is_local(self) -> bool {
        self.fields().is_local
    }

    /// Whether the compiler was asked to optimize it.
    pub fn is_optimized(self) -> bool {
        self.fields().is_optimized
    }

    /// The variables that a debugger lists even if no record is left of them. Front ends note them when optimizing.
    pub fn retained_variables(self) -> Snapshot<LocalVariable<'ir>> {
        snapshot(self.fields().entries().flatten().filter_map(LocalVariable::from_node))
    }
}
