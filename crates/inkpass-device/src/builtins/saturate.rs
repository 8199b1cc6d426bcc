//! `convert_*_sat` of a float. A NaN must give 0, which neither libclc's nor ROCm's sees to.

use super::request::{Recipe, Request, recipe};
use super::signature::Element;

/// Whether `symbol`, whose name is `name`, is one of these. Its last letters are the mangled type of its operand.
pub(super) fn is_from_float(name: &str, symbol: &[u8]) -> bool {
    let is_float = symbol.ends_with(b"f") || symbol.ends_with(b"d") || symbol.ends_with(b"Dh");
    is_float && name.starts_with("convert_") && name.contains("_sat")
}

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (target, mode) = request.name.strip_prefix("convert_")?.split_once("_sat")?;
    let [operand] = &request.parameters[..] else { return None };
    if !matches!(operand.element, Element::Float(_)) {
        return None;
    }
    let rounding = match mode {
        "" | "_rtz" => None,
        "_rte" => Some("llvm.roundeven"),
        "_rtp" => Some("llvm.ceil"),
        "_rtn" => Some("llvm.floor"),
        _ => return None,
    };
    let conversion = if target.starts_with('u') { "llvm.fptoui.sat" } else { "llvm.fptosi.sat" };
    let result = request.result;
    recipe(move |body, arguments| {
        let mut value = arguments[0];
        if let Some(rounding) = rounding {
            value = body.at.intrinsic(rounding, value.ty(), &[value])?.into();
        }
        Ok(body.at.intrinsic(conversion, result, &[value])?.into())
    })
}
