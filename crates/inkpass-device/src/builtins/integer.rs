//! The signed `abs`, `mad_hi` and `mad_sat` that the libraries have wrong.
//!
//! Theirs give poison where a step overflows, as for `abs(INT_MIN)`. libclc's `mad_sat` also takes a product of zero for
//! an overflow if a factor is negative.

use inkpass::Result;
use inkpass::ir::{Opcode, Value};

use super::body::{Body, shaped};
use super::request::{Recipe, Request, recipe};
use super::signature::{self, Element, Parameter};

/// Whether `symbol`, whose name is `name`, is one of these.
pub(super) fn is_mended(name: &str, symbol: &[u8]) -> bool {
    matches!(name, "abs" | "mad_hi" | "mad_sat")
        && str::from_utf8(symbol).ok().and_then(signature::parameters).is_some_and(|it| width(name, &it).is_some())
}

/// The bits of the operands. Narrower ones are promoted, so nothing overflows.
fn width(name: &str, parameters: &[Parameter]) -> Option<u32> {
    let first =
        parameters.first().filter(|first| first.pointer.is_none() && parameters.iter().all(|it| it == *first))?;
    match (name, parameters.len(), &first.element) {
        ("abs", 1, &Element::Signed(bits @ (32 | 64)))
        | ("mad_hi", 3, &Element::Signed(bits @ (32 | 64)))
        | ("mad_sat", 3, &Element::Signed(bits @ 64)) => Some(bits),
        _ => None,
    }
}

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (bits, result) = (width(&request.name, &request.parameters)?, request.result);
    match request.name.as_str() {
        "abs" => recipe(move |body, arguments| {
            let is_lowest_poison = body.at.module().int_type(1).zero()?;
            Ok(body.at.intrinsic("llvm.abs", result, &[arguments[0], is_lowest_poison])?.into())
        }),
        "mad_hi" => recipe(move |body, arguments| {
            let product = wide_product(body, bits, arguments)?;
            let high = body.at.binary(Opcode::LShr, product, product.ty().int(bits.into())?)?;
            let high = body.resize(high, result, true)?;
            Ok(body.at.binary(Opcode::Add, high, arguments[2])?)
        }),
        _ => recipe(move |body, arguments| {
            let product = wide_product(body, bits, arguments)?;
            let addend = body.resize(arguments[2], product.ty(), true)?;
            let mut sum = body.at.binary(Opcode::Add, product, addend)?;
            for (bound, limit) in [("llvm.smax", i64::MIN), ("llvm.smin", i64::MAX)] {
                let limit = body.resize(arguments[2].ty().int(limit)?, sum.ty(), true)?;
                sum = body.at.intrinsic(bound, sum.ty(), &[sum, limit])?.into();
            }
            body.resize(sum, result, true)
        }),
    }
}

/// Of the first two arguments, in twice their `bits`.
fn wide_product<'ir>(body: &mut Body<'_, 'ir>, bits: u32, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
    let wide = shaped(body.at.module().int_type(2 * bits), arguments[0].ty())?;
    let (left, right) = (body.resize(arguments[0], wide, true)?, body.resize(arguments[1], wide, true)?);
    Ok(body.at.binary(Opcode::Mul, left, right)?)
}
