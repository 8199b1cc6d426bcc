//! The names that front ends give to work-item builtins, and the checks on their declarations.

use inkpass::ir::{Function, Module, Type};
use inkpass::{Error, Result};

use crate::target::{Axis, Query};

/// What a builtin gives for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Hardware(Query),
    GlobalId,
    GlobalOffset,
}

/// Each quantity with its OpenCL and its SPIR-V name.
pub(crate) const QUANTITIES: [(Quantity, &str, &str); 7] = [
    (Quantity::GlobalId, "get_global_id", "GlobalInvocationId"),
    (Quantity::Hardware(Query::LocalId), "get_local_id", "LocalInvocationId"),
    (Quantity::Hardware(Query::GroupId), "get_group_id", "WorkgroupId"),
    (Quantity::Hardware(Query::LocalSize), "get_local_size", "WorkgroupSize"),
    (Quantity::Hardware(Query::GlobalSize), "get_global_size", "GlobalSize"),
    (Quantity::Hardware(Query::GroupCount), "get_num_groups", "NumWorkgroups"),
    (Quantity::GlobalOffset, "get_global_offset", "GlobalOffset"),
];

/// The read that `lower-work-items` leaves for `globaloffset`.
pub(crate) const OFFSET_READ: &str = "_Z27__spirv_BuiltInGlobalOffseti";

/// The Itanium mangling of a free function.
pub(crate) fn mangle(name: &str, parameters: &str) -> String {
    format!("_Z{}{name}{parameters}", name.len())
}

/// Each spelling of `quantity`, with its axis. One with no axis takes the dimension as its argument.
pub(crate) fn spellings(quantity: Quantity) -> impl Iterator<Item = (String, Option<Axis>)> {
    QUANTITIES.into_iter().filter(move |row| row.0 == quantity).flat_map(|(_, opencl, spirv)| {
        let indexed = [mangle(opencl, "j"), mangle(&format!("__spirv_BuiltIn{spirv}"), "i")].map(|name| (name, None));
        let per_axis = Axis::ALL.map(|axis| (mangle(&format!("__spirv_{spirv}_{}", axis.name()), "v"), Some(axis)));
        indexed.into_iter().chain(per_axis)
    })
}

/// The type of one of those spellings.
pub(crate) fn signature<'ir>(module: Module<'ir>, size: Type<'ir>, axis: Option<Axis>) -> Type<'ir> {
    if axis.is_some() { size.function(&[]) } else { size.function(&[module.int_type(32)]) }
}

/// The builtin `name`, if the module declares it and does not define it. It and its calls must have the type `wanted`.
pub(crate) fn undefined<'ir>(module: Module<'ir>, name: &str, wanted: Type<'ir>) -> Result<Option<Function<'ir>>> {
    let Some(builtin) = module.function(name).filter(|function| function.is_declaration()) else { return Ok(None) };
    let wrong = |how: &str, found: Type<'ir>| {
        Error::new(format!("the builtin `{name}` is {how} as `{found}`, but its type is `{wanted}`"))
    };
    if builtin.signature() != wanted {
        let error = wrong("declared", builtin.signature());
        return Err(builtin.call_sites().next_back().into_iter().fold(error, Error::at));
    }
    match builtin.call_sites().rfind(|call| call.signature() != wanted) {
        Some(call) => Err(wrong("called", call.signature()).at(call)),
        None => Ok(Some(builtin)),
    }
}
