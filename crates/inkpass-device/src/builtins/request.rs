//! What a family of builtins is asked for, and what it answers with.

use inkpass::Result;
use inkpass::ir::{Module, Type, Value};

use super::body::Body;
use super::overloads::Overloads;
use super::signature::Parameter;
use crate::gpu::Vendor;

/// A builtin that is asked for.
#[derive(Clone)]
pub(super) struct Request<'a, 'ir> {
    pub(super) module: Module<'ir>,
    pub(super) vendor: Vendor,
    pub(super) overloads: &'a Overloads,
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) result: Type<'ir>,
}

/// Builds a builtin's result from its arguments, one for each parameter. For a `void` one, any value will do.
pub(super) type Recipe<'ir> = Box<dyn Fn(&mut Body<'_, 'ir>, &[Value<'ir>]) -> Result<Value<'ir>> + 'ir>;

pub(super) fn recipe<'ir>(
    build: impl Fn(&mut Body<'_, 'ir>, &[Value<'ir>]) -> Result<Value<'ir>> + 'ir,
) -> Option<Recipe<'ir>> {
    Some(Box::new(build))
}

impl Request<'_, '_> {
    /// The same, under another name.
    pub(super) fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }
}
