//! What a debugger is told of something new.

use crate::ffi::Str;
use crate::ir::debug;

/// What a debugger is told of a new function or variable.
///
/// One with no line is marked as made up by the compiler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description<'ir> {
    /// Its name.
    pub name: String,
    /// Its type, if not the one that [`debug::Type::of`] gives.
    pub ty: Option<debug::Type<'ir>>,
    /// The file, if not that of its scope or compile unit.
    pub file: Option<debug::File<'ir>>,
    /// The line, counted from 1; 0 for none.
    pub line: u32,
    /// The compile unit of a function or global, if not the module's first.
    pub unit: Option<debug::CompileUnit<'ir>>,
}

/// A description with all that was left open decided, for the shim.
#[repr(C)]
pub(super) struct Naming<'a, 'ir> {
    pub name: Str<'a>,
    pub linkage_name: Str<'a>,
    pub scope: Option<debug::Scope<'ir>>,
    pub file: Option<debug::File<'ir>>,
    pub ty: Option<debug::Type<'ir>>,
    pub line: u32,
    pub is_artificial: bool,
    pub is_local: bool,
}

impl<'ir> Description<'ir> {
    /// A name, and no place in the source.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ty: None, file: None, line: 0, unit: None }
    }

    /// With this type.
    pub fn of_type(self, ty: debug::Type<'ir>) -> Self {
        Self { ty: Some(ty), ..self }
    }

    /// With the file, line and compile unit of `location`, if there is one.
    pub fn at(self, location: Option<debug::Location<'ir>>) -> Self {
        let Some(location) = location else { return self };
        let unit = location.home().and_then(debug::Subprogram::unit);
        Self { file: location.file(), line: location.line(), unit, ..self }
    }

    pub(super) fn naming(&self, scope: debug::Scope<'ir>) -> Naming<'_, 'ir> {
        let file = self.file.or(scope.file());
        Naming {
            name: Str::new(&self.name),
            linkage_name: Str::new(""),
            scope: Some(scope),
            file,
            ty: self.ty,
            // The verifier takes no line without a file.
            line: if file.is_some() { self.line } else { 0 },
            is_artificial: self.line == 0,
            is_local: false,
        }
    }
}
