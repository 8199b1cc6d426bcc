//! Builtins on `half`, which libclc leaves out for NVIDIA.
//!
//! Most are `float`'s, rounded once more, which stays within `half`'s bounds of error.

use inkpass::Result;
use inkpass::ir::{FloatPredicate, Opcode, Type, TypeKind, Value};

use super::body::{Body, shaped};
use super::request::{Recipe, Request, recipe};
use super::signature::{Element, HALF, Parameter};

/// Plans a builtin for other types.
type Planner = for<'a, 'ir> fn(&Request<'a, 'ir>) -> Option<Recipe<'ir>>;

/// The largest `half` below 1.
const ALMOST_ONE: f64 = 1.0 - 1.0 / 2048.0;

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>, other: Planner) -> Option<Recipe<'ir>> {
    let (name, result) = (request.name.as_str(), request.result);
    let gives_half = result.scalar() == request.module.f16_type();
    if !gives_half && request.parameters.iter().all(|it| it.element != HALF) {
        return None;
    }
    let only_moves = ["select", "bitselect", "shuffle", "vload", "vstore", "prefetch"];
    match (name, request.parameters.len()) {
        (_, 3) if directed_store(name).is_some() => store_rounded(request, other),
        // These take `half` in memory and `float` in registers, and any library has them.
        _ if name.contains("_half") && !name.starts_with("convert_") => None,
        _ if only_moves.iter().any(|start| name.starts_with(start)) => as_bits(request, other),
        (_, 1) if name.starts_with("convert_half") => rounded(request),
        // Rounding twice would not be fused.
        ("fma", 3) => recipe(move |body, arguments| Ok(body.at.intrinsic("llvm.fma", result, arguments)?.into())),
        ("nan", 1) => recipe(move |body, _| body.per_lane(result, &[], |_, _| Ok(result.scalar().float(f64::NAN)?))),
        ("nextafter", 2) => recipe(move |body, arguments| {
            body.per_lane(result, arguments, |body, lane| {
                body.routine("__inkpass_nextafter", None, result.scalar(), lane)
            })
        }),
        ("fract", _) => {
            let widened = as_float(request, other)?;
            recipe(move |body, arguments| {
                let fraction = widened(body, arguments)?;
                body.per_lane(result, &[fraction], |body, lane| {
                    let is_whole = body.at.compare_floats(FloatPredicate::OEQ, lane[0], result.scalar().float(1.0)?)?;
                    Ok(body.at.select(is_whole, result.scalar().float(ALMOST_ONE)?, lane[0])?)
                })
            })
        }
        _ => as_float(request, other),
    }
}

/// `request`, with `element` wherever it has `half`.
fn with_element<'a, 'ir>(request: &Request<'a, 'ir>, element: &Element) -> Option<Request<'a, 'ir>> {
    let mut changed = request.clone();
    for parameter in changed.parameters.iter_mut().filter(|it| it.element == HALF) {
        parameter.element = element.clone();
    }
    changed.result = replacing_half(request.module, request.result, element).ok()?;
    Some(changed)
}

fn replacing_half<'ir>(module: inkpass::ir::Module<'ir>, ty: Type<'ir>, element: &Element) -> Result<Type<'ir>> {
    if ty.scalar() == module.f16_type() { shaped(element.ty(module), ty) } else { Ok(ty) }
}

/// A builtin that only moves bits is `ushort`'s.
fn as_bits<'ir>(request: &Request<'_, 'ir>, other: Planner) -> Option<Recipe<'ir>> {
    const BITS: Element = Element::Unsigned(16);
    let (inner, module, result) = (other(&with_element(request, &BITS)?)?, request.module, request.result);
    recipe(move |body, arguments| {
        let mut arguments = arguments.to_vec();
        for argument in &mut arguments {
            *argument = body.at.cast(Opcode::BitCast, *argument, replacing_half(module, argument.ty(), &BITS)?)?;
        }
        let bits = inner(body, &arguments)?;
        Ok(body.at.cast(Opcode::BitCast, bits, result)?)
    })
}

fn as_float<'ir>(request: &Request<'_, 'ir>, other: Planner) -> Option<Recipe<'ir>> {
    const FLOAT: Element = Element::Float(32);
    let (module, result, parameters) = (request.module, request.result, request.parameters.clone());
    let is_second_result = |parameter: &Parameter| parameter.element == HALF && parameter.pointer.is_some();
    let mut wide = with_element(request, &FLOAT)?;
    for (parameter, _) in wide.parameters.iter_mut().zip(&parameters).filter(|(_, own)| is_second_result(own)) {
        parameter.pointer = Some(0);
    }
    let inner = other(&wide)?;
    recipe(move |body, arguments| {
        let (mut widened, mut second) = (Vec::new(), None);
        for (&argument, parameter) in arguments.iter().zip(&parameters) {
            widened.push(if is_second_result(parameter) {
                let narrow = parameter.value_type(module)?;
                let ty = replacing_half(module, narrow, &FLOAT)?;
                let room = body.at.alloca(ty)?;
                second = Some((room, ty, argument, narrow));
                body.generic(room)?
            } else {
                body.at.cast(Opcode::FPExt, argument, replacing_half(module, argument.ty(), &FLOAT)?)?
            });
        }
        let value = inner(body, &widened)?;
        if let Some((room, ty, destination, narrow)) = second {
            let wide = body.at.load(ty, room)?;
            let rounded = body.at.cast(Opcode::FPTrunc, wide, narrow)?;
            body.at.store(rounded, destination)?;
        }
        Ok(body.at.cast(Opcode::FPTrunc, value, result)?)
    })
}

/// The name, without its rounding, of a `vstore_half` toward an infinity. libclc's take the smallest numbers to zero.
pub(super) fn directed_store(name: &str) -> Option<&str> {
    name.strip_suffix("_rtp").or(name.strip_suffix("_rtn")).filter(|_| name.starts_with("vstore"))
}

/// Rounds first, which leaves the plain store nothing to round.
fn store_rounded<'ir>(request: &Request<'_, 'ir>, other: Planner) -> Option<Recipe<'ir>> {
    let store = other(&request.renamed(directed_store(&request.name)?))?;
    let (from, mode) = (request.parameters[0].element.clone(), rounding(&request.name));
    recipe(move |body, arguments| {
        let exact = body.per_lane(arguments[0].ty(), &arguments[..1], |body, lane| {
            let rounded = round(body, lane[0], &from, mode)?;
            Ok(body.at.cast(Opcode::FPExt, rounded, lane[0].ty())?)
        })?;
        store(body, &[exact, arguments[1], arguments[2]])
    })
}

/// As `builtins/half.h` numbers them.
fn rounding(name: &str) -> i64 {
    ["_rte", "_rtz", "_rtp", "_rtn"].iter().position(|end| name.ends_with(end)).unwrap_or(0) as i64
}

/// `convert_half`, in one rounding.
fn rounded<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let mode = rounding(&request.name);
    let (from, result) = (request.parameters[0].element.clone(), request.result);
    recipe(move |body, arguments| body.per_lane(result, arguments, |body, lane| round(body, lane[0], &from, mode)))
}

fn round<'ir>(body: &mut Body<'_, 'ir>, mut value: Value<'ir>, from: &Element, mode: i64) -> Result<Value<'ir>> {
    let module = body.at.module();
    if *from == HALF {
        return Ok(value);
    }
    // An integer that `float` cannot hold is far beyond `half`, however it was rounded.
    if value.ty().kind() == TypeKind::Integer {
        let opcode = if matches!(from, Element::Signed(_)) { Opcode::SIToFP } else { Opcode::UIToFP };
        value = body.at.cast(opcode, value, module.f32_type())?;
    }
    let exact = Element::of(module, value.ty(), true);
    body.routine("__inkpass_to_half", exact.as_ref(), module.f16_type(), &[value, body.word(mode)?])
}
