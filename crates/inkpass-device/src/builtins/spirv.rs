//! SPIR-V's math, conversions and geometry, which are OpenCL C's under other names.

use inkpass::ir::{IntPredicate, Opcode};

use super::forward;
use super::request::{Recipe, Request, recipe};
use super::signature::Element;

/// Each conversion, with whether it reads an integer as signed, and whether it saturates.
const CONVERSIONS: [(&str, bool, bool); 9] = [
    ("ConvertFToS", true, false),
    ("ConvertFToU", true, false),
    ("FConvert", true, false),
    ("ConvertSToF", true, false),
    ("ConvertUToF", false, false),
    ("SConvert", true, false),
    ("UConvert", false, false),
    ("SatConvertSToU", true, true),
    ("SatConvertUToS", false, true),
];

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    if let Some(name) = request.name.strip_prefix("__spirv_ocl_").or(request.name.strip_prefix("__clc_")) {
        return extended_instruction(request, name);
    }
    match request.name.strip_prefix("__spirv_")? {
        "Dot" => forward::plan(&request.renamed("dot")),
        "BitCount" => forward::plan(&request.renamed("popcount")),
        "FRem" => forward::plan(&request.renamed("fmod")),
        "Any" => across_lanes(request, "llvm.vector.reduce.or"),
        "All" => across_lanes(request, "llvm.vector.reduce.and"),
        name => conversion(request, name),
    }
}

/// SPIR-V's integers have no sign, so an instruction's name says what its C++ parameters may not.
fn with_sign<'a, 'ir>(mut request: Request<'a, 'ir>, is_signed: bool) -> Request<'a, 'ir> {
    for parameter in &mut request.parameters {
        parameter.element = parameter.element.with_sign(is_signed);
    }
    request
}

fn extended_instruction<'ir>(request: &Request<'_, 'ir>, name: &str) -> Option<Recipe<'ir>> {
    let mut wanted = match (name, name.split_once('_')) {
        ("fclamp", _) => request.renamed("clamp"),
        ("fmax_common", _) => request.renamed("max"),
        ("fmin_common", _) => request.renamed("min"),
        ("nan", _) => with_sign(request.renamed(name), false),
        (_, Some(("s", rest))) => with_sign(request.renamed(rest), true),
        (_, Some(("u", rest))) => with_sign(request.renamed(rest), false),
        _ if name.starts_with("vload") || name.starts_with("vstore") => return vector_access(request, name),
        _ => request.renamed(name),
    };
    if let ("upsample" | "shuffle" | "shuffle2", Some(last)) = (wanted.name.as_str(), wanted.parameters.last_mut()) {
        last.element = last.element.with_sign(false);
    }
    forward::plan(&wanted)
}

/// `vloadn_Rfloat4(offset, pointer, 4)` is `vload4(offset, pointer)`.
fn vector_access<'ir>(request: &Request<'_, 'ir>, name: &str) -> Option<Recipe<'ir>> {
    let name = name.split_once("_R").map_or(name, |(name, _)| name);
    let mut wanted = request.clone();
    let lanes = if name.starts_with("vload") {
        wanted.parameters.truncate(2);
        request.result.length()
    } else {
        Some(request.parameters.first()?.lanes.into())
    };
    wanted.name = match name.strip_suffix('n') {
        Some(start) => format!("{start}{}", lanes?),
        None => name.to_owned(),
    };
    let (inner, count) = (forward::plan(&wanted)?, wanted.parameters.len());
    recipe(move |body, arguments| inner(body, &arguments[..count]))
}

/// `ConvertFToS_Rint4_sat_rte` is `convert_int4_sat_rte`.
fn conversion<'ir>(request: &Request<'_, 'ir>, name: &str) -> Option<Recipe<'ir>> {
    let (instruction, suffix) = name.split_once("_R")?;
    let &(_, is_signed, saturates) = CONVERSIONS.iter().find(|row| row.0 == instruction)?;
    let mut name = format!("convert_{}", suffix.replace("schar", "char"));
    if saturates && !name.ends_with("_sat") {
        name += "_sat";
    }
    forward::plan(&with_sign(request.renamed(name), is_signed))
}

fn across_lanes<'ir>(request: &Request<'_, 'ir>, intrinsic: &'static str) -> Option<Recipe<'ir>> {
    let [truths] = &request.parameters[..] else { return None };
    let (module, result) = (request.module, request.result);
    if truths.lanes == 1 || matches!(truths.element, Element::Float(_)) {
        return None;
    }
    recipe(move |body, arguments| {
        let holds = body.at.compare(IntPredicate::NE, arguments[0], arguments[0].ty().zero()?)?;
        let verdict = body.at.intrinsic(intrinsic, module.int_type(1), &[holds])?;
        Ok(body.at.cast(Opcode::ZExt, verdict.into(), result)?)
    })
}
