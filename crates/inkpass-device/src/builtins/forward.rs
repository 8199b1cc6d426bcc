//! OpenCL C's builtins, by way of the one that a library has.

use inkpass::ir::{Module, Type};

use super::request::{Recipe, Request, recipe};
use super::signature::{Element, Parameter};
use super::{half, integer, saturate};
use crate::gpu::Vendor;

/// C's functions that OpenCL C has under the same name and with the same meaning.
const SHARED_WITH_C: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf nextafter pow \
    remainder remquo rint round sin sinh sqrt tan tanh tgamma trunc";

/// Any OpenCL C builtin, if a library has it or something that it can be made of.
pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    approximate(request)
        .or_else(|| from_library(request))
        .or_else(|| integer::plan(request))
        .or_else(|| saturate::plan(request))
        .or_else(|| half::plan(request, plan))
        .or_else(|| {
            plan(&request.renamed(request.name.strip_prefix("native_").or(request.name.strip_prefix("half_"))?))
        })
}

/// The overload with these parameters or, failing that, the one that takes generic pointers.
fn from_library<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let result = request.result;
    if let Some(symbol) = request.overloads.find(&request.name, &request.parameters).map(str::to_owned) {
        return recipe(move |body, arguments| body.call(&symbol, result, arguments));
    }
    let generic: Vec<_> =
        request.parameters.iter().map(|it| Parameter { pointer: it.pointer.and(Some(0)), ..it.clone() }).collect();
    let symbol = request.overloads.find(&request.name, &generic)?.to_owned();
    recipe(move |body, arguments| {
        let mut arguments = arguments.to_vec();
        for (argument, _) in arguments.iter_mut().zip(&generic).filter(|(_, it)| it.pointer.is_some()) {
            *argument = body.generic(*argument)?;
        }
        body.call(&symbol, result, &arguments)
    })
}

/// libdevice's function for one of OpenCL's `native_` ones, with the number of its arguments.
pub(super) fn approximation(name: &str) -> Option<(&'static str, usize)> {
    Some(match name.strip_prefix("native_")? {
        "sin" => ("__nv_fast_sinf", 1),
        "cos" => ("__nv_fast_cosf", 1),
        "tan" => ("__nv_fast_tanf", 1),
        "exp" => ("__nv_fast_expf", 1),
        "exp2" => ("__nv_exp2f", 1),
        "exp10" => ("__nv_fast_exp10f", 1),
        "log" => ("__nv_fast_logf", 1),
        "log2" => ("__nv_fast_log2f", 1),
        "log10" => ("__nv_fast_log10f", 1),
        "powr" => ("__nv_fast_powf", 2),
        "divide" => ("__nv_fast_fdividef", 2),
        _ => return None,
    })
}

fn approximate<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (symbol, count) = approximation(&request.name).filter(|_| request.vendor == Vendor::Nvidia)?;
    let is_float = |parameter: &Parameter| parameter.element == Element::Float(32) && parameter.pointer.is_none();
    if request.parameters.len() != count || !request.parameters.iter().all(is_float) {
        return None;
    }
    let result = request.result;
    recipe(move |body, arguments| {
        body.per_lane(result, arguments, |body, lane| body.call(symbol, result.scalar(), lane))
    })
}

/// The name and parameters of the builtin that a function with C's linkage stands for.
pub(super) fn from_c<'ir>(module: Module<'ir>, symbol: &str, types: &[Type<'ir>]) -> Option<(String, Vec<Parameter>)> {
    let known = |name: &str| match name {
        "scalbn" => Some("ldexp"),
        "nearbyint" => Some("rint"),
        _ => SHARED_WITH_C.split(' ').find(|&shared| shared == name),
    };
    let name = match symbol {
        "__to_global" | "__to_local" | "__to_private" => symbol,
        _ if types.first() == Some(&module.f32_type()) => known(symbol.strip_suffix('f')?)?,
        _ => known(symbol).filter(|_| types.first() == Some(&module.f64_type()))?,
    };
    let mut parameters = Vec::new();
    for &ty in types {
        let pointee = if name == "modf" { types[0] } else { module.int_type(32) };
        let element = Element::of(module, if ty.address_space().is_some() { pointee } else { ty }, true)?;
        parameters.push(Parameter { pointer: ty.address_space(), ..Parameter::scalar(element) });
    }
    Some((name.to_owned(), parameters))
}
