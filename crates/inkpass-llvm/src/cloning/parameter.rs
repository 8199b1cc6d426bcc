//! A parameter that a function gains.

use crate::edit::attributes::ParameterAttribute;
use crate::ir::{Attribute, Type};

/// A parameter that goes after a function's last fixed one.
#[derive(Clone, Debug)]
pub struct NewParameter<'ir> {
    pub(super) ty: Type<'ir>,
    attributes: Vec<Attribute<'ir>>,
    pub(super) variable: Option<(String, DebugType)>,
}

impl<'ir> NewParameter<'ir> {
    /// An unnamed parameter with no attributes, which a debugger does not see.
    pub fn new(ty: Type<'ir>) -> Self {
        Self { ty, attributes: Vec::new(), variable: None }
    }

    /// Adds an attribute, such as `byval(T)`.
    pub fn attribute(mut self, attribute: Attribute<'ir>) -> Self {
        self.attributes.push(attribute);
        self
    }

    /// Shows the parameter to debuggers as an artificial variable, in functions that describe any variable.
    pub fn debug_variable(mut self, name: &str, ty: DebugType) -> Self {
        self.variable = Some((name.to_owned(), ty));
        self
    }

    /// The attributes of all `parameters`, the first of which has the index `first`.
    pub(super) fn attributes_of(parameters: &[Self], first: usize) -> Vec<ParameterAttribute<'ir>> {
        let mut all = Vec::new();
        for (parameter, index) in parameters.iter().zip(first..) {
            all.extend(parameter.attributes.iter().map(|&attribute| ParameterAttribute(index, attribute)));
        }
        all
    }
}

/// The type of a new parameter, as a debugger shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugType {
    /// An unsigned integer with this name and width in bits.
    Unsigned(String, u32),
    /// A signed integer with this name and width in bits.
    Signed(String, u32),
    /// A floating-point number with this name and width in bits.
    Float(String, u32),
    /// An array of this length.
    Array(Box<DebugType>, u32),
    /// A pointer as wide as the parameter, in this DWARF address space if the target has them.
    Pointer(Box<DebugType>, Option<u32>),
}
