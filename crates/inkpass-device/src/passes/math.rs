//! `gpu-math`: math intrinsics that a GPU's back end lacks become calls of builtins.
//!
//! A front end makes them of `__builtin_sin`, or of `std::sin` under fast math. On a CPU they end as calls of the C
//! library. Here the back end gives up or, for `llvm.sin` on AMD, takes an instruction that is only approximate.

use inkpass::ir::{Call, Flags, Type, TypeKind, Value};
use inkpass::{ModuleCx, Result};

use crate::gpu::Vendor;

/// Those that a GPU has a fast approximation of. AMD's back end also has the first six exactly, for `float`.
const APPROXIMATED: [&str; 9] = ["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan"];
const OTHERS: &str = "pow asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc expm1 log1p hypot rsqrt";

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    let module = m.module();
    for intrinsic in module.functions().filter(|it| it.is_intrinsic()) {
        let symbol = intrinsic.name();
        let rest = symbol.trim_start_matches("llvm.").trim_start_matches("fpbuiltin.");
        let Some((name, _)) = rest.split_once('.') else { continue };
        let Some(ty) = intrinsic.signature().result() else { continue };
        let index = APPROXIMATED.iter().position(|&known| known == name);
        let floats = [(module.f16_type(), "DF16_"), (module.f32_type(), "f"), (module.f64_type(), "d")];
        let Some(&(element, code)) = floats.iter().find(|(float, _)| *float == ty.scalar()) else { continue };
        let parameters = intrinsic.signature().members();
        let is_known = index.is_some() || OTHERS.split(' ').any(|known| known == name);
        let is_native = vendor == Vendor::Amd && code != "d" && index.is_some_and(|index| index < 6);
        if !is_known || parameters.iter().any(|&it| it != ty) || (is_native && intrinsic.is_known_intrinsic()) {
            continue;
        }
        for call in intrinsic.call_sites() {
            let may_approximate = index.is_some() && code == "f" && call.flags().contains(Flags::APPROXIMATE_FUNCTIONS);
            let name = format!("__spirv_ocl_{}{name}", if may_approximate { "native_" } else { "" });
            replace(m, call, &format!("_Z{}{name}{}", name.len(), code.repeat(parameters.len())), element)?;
        }
    }
    Ok(())
}

/// Calls `symbol` for each lane.
fn replace<'ir>(m: &mut ModuleCx<'ir>, call: Call<'ir>, symbol: &str, element: Type<'ir>) -> Result<()> {
    let (word, arguments): (_, Vec<Value<'ir>>) = (m.module().int_type(32), call.arguments().collect());
    let builtin = m.edit().declare(symbol, element.function(&vec![element; arguments.len()]))?;
    let mut at = m.edit().before(call)?;
    let mut result = call.ty().poison();
    if call.ty().kind() != TypeKind::Vector {
        result = at.call(builtin, &arguments)?.into();
    }
    for lane in 0..call.ty().length().unwrap_or(0) {
        let index = word.int(lane as i64)?;
        let parts: Result<Vec<_>, _> = arguments.iter().map(|&vector| at.extract_element(vector, index)).collect();
        let part = at.call(builtin, &parts?)?;
        result = at.insert_element(result, part.into(), index)?;
    }
    Ok(m.edit().replace(call, result)?)
}
