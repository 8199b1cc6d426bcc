//! Casts of a generic pointer to an address space that it may point into.

use inkpass::Result;
use inkpass::ir::{Opcode, Value};

use super::body::Body;
use super::request::{Recipe, Request, recipe};
use crate::gpu::Vendor;

#[derive(Clone, Copy)]
enum Space {
    Global,
    Local,
    Private,
}

// OpenCL's `cl_mem_fence_flags`.
const LOCAL_FENCE: i64 = 1;
const GLOBAL_FENCE: i64 = 2;

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (name, vendor, result) = (request.name.as_str(), request.vendor, request.result);
    request.parameters.first()?.pointer?;
    if name == "get_fence" {
        return recipe(move |body, arguments| {
            let pointer = body.generic(arguments[0])?;
            let is_local = points_into(body, vendor, pointer, Space::Local)?;
            Ok(body.at.select(is_local, result.int(LOCAL_FENCE)?, result.int(GLOBAL_FENCE)?)?)
        });
    }
    let checked = name.strip_prefix("__spirv_GenericCastToPtrExplicit_To").or(name.strip_prefix("__to_"));
    let space = match checked.or(name.strip_prefix("__spirv_GenericCastToPtr_To"))? {
        "Global" | "global" => Space::Global,
        "Local" | "local" => Space::Local,
        "Private" | "private" => Space::Private,
        _ => return None,
    };
    let is_checked = checked.is_some();
    recipe(move |body, arguments| {
        let mut pointer = body.generic(arguments[0])?;
        if is_checked {
            // Chosen before the cast, which knows what null is in each address space.
            let fits = points_into(body, vendor, pointer, space)?;
            pointer = body.at.select(fits, pointer, pointer.ty().zero()?)?;
        }
        Ok(body.at.cast(Opcode::AddrSpaceCast, pointer, result)?)
    })
}

fn points_into<'ir>(body: &mut Body<'_, 'ir>, vendor: Vendor, pointer: Value<'ir>, space: Space) -> Result<Value<'ir>> {
    let truth = body.at.module().int_type(1);
    let intrinsic = match (vendor, space) {
        (Vendor::Nvidia, Space::Global) => "llvm.nvvm.isspacep.global",
        (Vendor::Nvidia, Space::Local) => "llvm.nvvm.isspacep.shared",
        (Vendor::Nvidia, Space::Private) => "llvm.nvvm.isspacep.local",
        (Vendor::Amd, Space::Local) => "llvm.amdgcn.is.shared",
        (Vendor::Amd, Space::Private) => "llvm.amdgcn.is.private",
        (Vendor::Amd, Space::Global) => {
            let is_local = points_into(body, vendor, pointer, Space::Local)?;
            let is_private = points_into(body, vendor, pointer, Space::Private)?;
            let is_other = body.at.binary(Opcode::Or, is_local, is_private)?;
            return Ok(body.at.binary(Opcode::Xor, is_other, truth.int(1)?)?);
        }
    };
    Ok(body.at.intrinsic(intrinsic, truth, &[pointer])?.into())
}
