//! Comparisons and classifications of floats, each of which is one instruction.

use inkpass::Result;
use inkpass::ir::{FloatPredicate, IntPredicate, Opcode, Value};

use super::body::{Body, shaped};
use super::request::{Recipe, Request, recipe};
use super::signature::Element;

#[derive(Clone, Copy)]
enum Test {
    Compare(FloatPredicate),
    /// With the mask of `llvm.is.fpclass`.
    Class(i64),
    Sign,
}

/// Each test with its names in SPIR-V and, where it has one, in OpenCL C.
const TESTS: [(Test, &str, &str); 20] = {
    use FloatPredicate::*;
    use Test::*;
    [
        (Compare(OEQ), "FOrdEqual", "isequal"),
        (Compare(ONE), "FOrdNotEqual", "islessgreater"),
        (Compare(ONE), "LessOrGreater", ""),
        (Compare(OGT), "FOrdGreaterThan", "isgreater"),
        (Compare(OGE), "FOrdGreaterThanEqual", "isgreaterequal"),
        (Compare(OLT), "FOrdLessThan", "isless"),
        (Compare(OLE), "FOrdLessThanEqual", "islessequal"),
        (Compare(ORD), "Ordered", "isordered"),
        (Compare(UEQ), "FUnordEqual", ""),
        (Compare(UNE), "FUnordNotEqual", "isnotequal"),
        (Compare(UGT), "FUnordGreaterThan", ""),
        (Compare(UGE), "FUnordGreaterThanEqual", ""),
        (Compare(ULT), "FUnordLessThan", ""),
        (Compare(ULE), "FUnordLessThanEqual", ""),
        (Compare(UNO), "Unordered", "isunordered"),
        (Class(0x003), "IsNan", "isnan"),
        (Class(0x204), "IsInf", "isinf"),
        (Class(0x1f8), "IsFinite", "isfinite"),
        (Class(0x108), "IsNormal", "isnormal"),
        (Sign, "SignBitSet", "signbit"),
    ]
};

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let name = request.name.as_str();
    let &(test, ..) =
        TESTS.iter().find(|&&(_, spirv, opencl)| name.strip_prefix("__spirv_") == Some(spirv) || name == opencl)?;
    let Element::Float(bits) = request.parameters.first()?.element else { return None };
    let result = request.result;
    if request.parameters.len() != if matches!(test, Test::Compare(_)) { 2 } else { 1 } {
        return None;
    }
    recipe(move |body, arguments| {
        let holds = build(body, test, bits, arguments)?;
        // True is 1 in a scalar, and all ones in a vector.
        body.resize(holds, result, result.length().is_some())
    })
}

fn build<'ir>(body: &mut Body<'_, 'ir>, test: Test, bits: u32, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
    let (module, value) = (body.at.module(), arguments[0]);
    Ok(match test {
        Test::Compare(predicate) => body.at.compare_floats(predicate, value, arguments[1])?,
        Test::Class(mask) => {
            let mask = body.word(mask)?;
            body.at.intrinsic("llvm.is.fpclass", shaped(module.int_type(1), value.ty())?, &[value, mask])?.into()
        }
        Test::Sign => {
            let pattern = body.at.cast(Opcode::BitCast, value, shaped(module.int_type(bits), value.ty())?)?;
            body.at.compare(IntPredicate::SLT, pattern, pattern.ty().zero()?)?
        }
    })
}
