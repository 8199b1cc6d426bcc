//! Reductions and scans.

use inkpass::Result;
use inkpass::ir::{IntPredicate, Type, Value};

use super::scope::{self, Scope};
use crate::builtins::body::Body;
use crate::builtins::request::{Recipe, Request, recipe};
use crate::builtins::signature::Element;

/// `builtins/collectives.h` has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Add,
    Multiply,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// OpenCL's names for SPIR-V's group operations, in the order of their numbers.
const FORMS: [&str; 4] = ["reduce_", "scan_inclusive_", "scan_exclusive_", "clustered_reduce_"];
const CLUSTERED: usize = 3;

fn operation(name: &str) -> Option<Operation> {
    Some(match name.to_ascii_lowercase().as_str() {
        "add" => Operation::Add,
        "mul" => Operation::Multiply,
        "min" => Operation::Min,
        "max" => Operation::Max,
        "and" => Operation::And,
        "or" => Operation::Or,
        "xor" => Operation::Xor,
        _ => return None,
    })
}

/// One reduction or scan.
struct Combination {
    operation: Operation,
    /// The type of the values, with the sign that the operation reads them with.
    element: Element,
    /// Whether the values are truths, of which any but 0 is true.
    is_logical: bool,
}

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (mut scope, rest, is_spirv) = scope::split(&request.name)?;
    // OpenCL has (value), and SPIR-V (scope, form, value). A cluster's size may follow.
    let first = if is_spirv { 2 } else { 0 };
    let mut element = request.parameters.get(first).filter(|it| it.pointer.is_none())?.element.clone();
    element.bits()?;
    let (form, name, is_logical) = if is_spirv {
        let rest = rest.trim_end_matches("KHR");
        let kind = ["Bitwise", "Logical", "I", "F", "S", "U"].into_iter().find(|kind| rest.starts_with(kind))?;
        element = element.with_sign(kind == "S");
        (None, &rest[kind.len()..], kind == "Logical")
    } else {
        let form = FORMS.iter().position(|form| rest.starts_with(form))?;
        scope = if form == CLUSTERED { Scope::ActiveLanes } else { scope };
        let name = &rest[FORMS[form].len()..];
        (Some(form), name.trim_start_matches("logical_"), name.starts_with("logical_"))
    };
    let (combination, result) = (Combination { operation: operation(name)?, element, is_logical }, request.result);
    recipe(move |body, arguments| {
        let form = form.map_or_else(|| Ok(arguments[1]), |form| body.word(form as i64))?;
        let cluster = arguments.get(first + 1).copied().unwrap_or(body.word(0)?);
        let how = [form, scope.value(body, arguments)?, body.resize(cluster, form.ty(), false)?];
        body.per_lane(result, &arguments[first..=first], |body, lane| combination.build(body, lane[0], how))
    })
}

impl Combination {
    fn build<'ir>(&self, body: &mut Body<'_, 'ir>, value: Value<'ir>, how: [Value<'ir>; 3]) -> Result<Value<'ir>> {
        let module = body.at.module();
        let wide = match self.element {
            Element::Signed(bits) if !self.is_logical => Element::Signed(bits.max(32)),
            Element::Unsigned(bits) if !self.is_logical => Element::Unsigned(bits.max(32)),
            Element::Float(bits) => Element::Float(bits.max(32)),
            _ => Element::Unsigned(32),
        };
        let (ty, is_signed) = (wide.ty(module), matches!(wide, Element::Signed(_)));
        let narrow =
            if self.is_logical { body.at.compare(IntPredicate::NE, value, value.ty().zero()?)? } else { value };
        let operand = body.resize(narrow, ty, is_signed)?;
        // That of the narrow type: the least `int` would not be the least `char` once narrowed.
        let identity = body.resize(self.identity(narrow.ty())?, ty, is_signed)?;
        let arguments = [operand, identity, body.word(self.operation as i64)?, how[0], how[1], how[2]];
        let combined = body.routine("__inkpass_combine", Some(&wide), ty, &arguments)?;
        body.resize(combined, value.ty(), is_signed)
    }

    fn identity<'ir>(&self, ty: Type<'ir>) -> Result<Value<'ir>> {
        use Operation::*;
        Ok(match (self.operation, &self.element) {
            (Multiply, Element::Float(_)) => ty.float(1.0)?,
            (Min, Element::Float(_)) => ty.float(f64::INFINITY)?,
            (Max, Element::Float(_)) => ty.float(f64::NEG_INFINITY)?,
            (_, Element::Float(_)) => ty.float(0.0)?,
            (Min, Element::Signed(bits)) => ty.int(i64::MAX >> (64 - bits))?,
            (Max, Element::Signed(bits)) => ty.int(i64::MIN >> (64 - bits))?,
            (Min | And, _) => ty.int(-1)?,
            (Multiply, _) => ty.int(1)?,
            (Add | Max | Or | Xor, _) => ty.int(0)?,
        })
    }
}
