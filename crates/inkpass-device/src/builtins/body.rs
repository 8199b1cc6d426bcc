//! Building the body of a builtin.

use inkpass::edit::Builder;
use inkpass::ir::{Opcode, Type, TypeKind, Value};
use inkpass::{Error, Result};

use super::overloads::Overloads;
use super::signature::{Element, Parameter};

/// A builder at the end of a new function, and that function's arguments.
pub(crate) struct Body<'a, 'ir> {
    pub(crate) at: Builder<'a, 'ir>,
    pub(crate) overloads: &'a Overloads,
}

/// `element`, in as many lanes as `like` has.
pub(crate) fn shaped<'ir>(element: Type<'ir>, like: Type<'ir>) -> Result<Type<'ir>> {
    match like.length().filter(|_| like.kind() == TypeKind::Vector) {
        Some(lanes) => Ok(element.vector(lanes as u32)?),
        None => Ok(element),
    }
}

impl<'ir> Body<'_, 'ir> {
    pub(crate) fn word(&self, value: i64) -> Result<Value<'ir>> {
        Ok(self.at.module().int_type(32).int(value)?)
    }

    /// Calls `symbol`, which is declared to take these arguments.
    pub(crate) fn call(&mut self, symbol: &str, result: Type<'ir>, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let callee = self.at.edit().declare(symbol, result.function(&parameters))?;
        Ok(self.at.call(callee, arguments)?.into())
    }

    /// Calls one of the routines in `builtins/`. Its overloads differ in their first parameter, which has `element`.
    pub(crate) fn routine(
        &mut self,
        name: &str,
        element: Option<&Element>,
        result: Type<'ir>,
        arguments: &[Value<'ir>],
    ) -> Result<Value<'ir>> {
        let first =
            |symbol: &str| super::signature::parameters(symbol)?.into_iter().next().map(|it: Parameter| it.element);
        let found =
            self.overloads.named(name).iter().find(|symbol| element.is_none() || first(symbol).as_ref() == element);
        let symbol = found.ok_or_else(|| Error::new(format!("inkpass has no routine `{name}` for {element:?}")))?;
        self.call(symbol, result, arguments)
    }

    /// Builds a value of type `result` lane by lane. A scalar argument goes to every lane.
    pub(crate) fn per_lane(
        &mut self,
        result: Type<'ir>,
        arguments: &[Value<'ir>],
        mut one: impl FnMut(&mut Self, &[Value<'ir>]) -> Result<Value<'ir>>,
    ) -> Result<Value<'ir>> {
        let Some(lanes) = result.length() else { return one(self, arguments) };
        let mut whole = result.poison();
        for lane in 0..lanes {
            let (index, mut parts) = (self.word(lane as i64)?, arguments.to_vec());
            for part in parts.iter_mut().filter(|part| part.ty().kind() == TypeKind::Vector) {
                *part = self.at.extract_element(*part, index)?;
            }
            let part = one(self, &parts)?;
            whole = self.at.insert_element(whole, part, index)?;
        }
        Ok(whole)
    }

    /// Widens or narrows an integer or a float, or a vector of them.
    pub(crate) fn resize(&mut self, value: Value<'ir>, to: Type<'ir>, is_signed: bool) -> Result<Value<'ir>> {
        let module = self.at.module();
        let bits = |ty: Type<'ir>| Element::of(module, ty, false).and_then(|element| element.bits());
        let opcode = match (to.scalar().kind() == TypeKind::Float, bits(to) > bits(value.ty())) {
            (true, true) => Opcode::FPExt,
            (true, false) => Opcode::FPTrunc,
            (false, true) if is_signed => Opcode::SExt,
            (false, true) => Opcode::ZExt,
            (false, false) => Opcode::Trunc,
        };
        Ok(self.at.cast(opcode, value, to)?)
    }

    /// The same pointer, in the address space that can point anywhere.
    pub(crate) fn generic(&mut self, pointer: Value<'ir>) -> Result<Value<'ir>> {
        Ok(self.at.cast(Opcode::AddrSpaceCast, pointer, self.at.module().pointer_type(0))?)
    }
}
