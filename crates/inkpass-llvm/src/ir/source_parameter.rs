//! What debug information says about a function's parameters.

use super::handles::{Node, Value};
use crate::ffi::Str;

unsafe extern "C" {
    fn ink_source_parameter(value: Value<'_>) -> Option<Node<'_>>;
    fn ink_variable_name(variable: Node<'_>) -> Str<'_>;
    fn ink_variable_type(variable: Node<'_>) -> Option<Node<'_>>;
    fn ink_type_name(ty: Node<'_>) -> Str<'_>;
    fn ink_type_tag(ty: Node<'_>) -> u32;
    fn ink_base_type(ty: Node<'_>) -> Option<Node<'_>>;
}

// DWARF's tags.
const ARRAY: u32 = 0x01;
const POINTER: u32 = 0x0f;
const REFERENCE: u32 = 0x10;
const CONST: u32 = 0x26;
const VOLATILE: u32 = 0x35;

/// A type that is its own base passes the verifier.
const MOST_LAYERS: usize = 64;

/// A parameter as the source declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceParameter {
    /// Its name.
    pub name: String,
    /// Its type, as in `float const*`.
    pub ty: String,
}

impl Value<'_> {
    /// The parameter of its function's source whose value or address this is, if a debug record says.
    pub fn source_parameter(self) -> Option<SourceParameter> {
        self.owner()?;
        // SAFETY: the value belongs to a function, and each getter is given its own class of node.
        unsafe {
            let variable = ink_source_parameter(self)?;
            let (mut layer, mut suffix, mut base) = (ink_variable_type(variable), String::new(), "void".to_owned());
            for _ in 0..MOST_LAYERS {
                let Some(ty) = layer else { break };
                let spelled = match ink_type_tag(ty) {
                    POINTER => "*",
                    REFERENCE => "&",
                    CONST => " const",
                    VOLATILE => " volatile",
                    ARRAY => "[]",
                    _ => "",
                };
                let name = ink_type_name(ty).text();
                layer = ink_base_type(ty);
                if !name.is_empty() || (spelled.is_empty() && layer.is_none()) {
                    base = if name.is_empty() { "(unnamed)".to_owned() } else { name };
                    break;
                }
                suffix.insert_str(0, spelled);
            }
            Some(SourceParameter { name: ink_variable_name(variable).text(), ty: base + &suffix })
        }
    }
}
