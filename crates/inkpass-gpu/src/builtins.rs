//! The names that front ends give to work-item builtins, and the checks on their declarations.

use std::sync::LazyLock;

use inkpass::edit::Editor;
use inkpass::ir::{Function, Memory, Module, Slot, Type};
use inkpass::{Error, Result};
use rustc_hash::FxHashSet;

use crate::target::{Axis, Query};

/// What a builtin gives for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Hardware(Query),
    GlobalId,
    GlobalOffset,
}

/// What a work-item can ask about its sub-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubGroup {
    Id,
    LocalId,
    Size,
    MaxSize,
    Count,
}

/// The members of the sub-group whose local id compares in this way with the asker's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mask {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A barrier or a fence, by the arguments that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Synchronization {
    /// OpenCL's flags, and perhaps its memory scope.
    GroupBarrier,
    /// The same.
    SubGroupBarrier,
    /// OpenCL's flags, and perhaps its memory order and scope.
    Fence,
    /// SPIR-V's execution scope, memory scope and semantics.
    ControlBarrier,
    /// SPIR-V's memory scope and semantics.
    MemoryBarrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// With no axis, it takes the dimension as its argument.
    Along(Quantity, Option<Axis>),
    GlobalLinearId,
    LocalLinearId,
    WorkDimensions,
    SubGroup(SubGroup),
    Mask(Mask),
    /// With the number of its arguments.
    Synchronize(Synchronization, usize),
}

/// Each query with its OpenCL and its SPIR-V name.
pub(crate) const QUERIES: [(Builtin, &str, &str); 22] = {
    const fn along(query: Query) -> Builtin {
        Builtin::Along(Quantity::Hardware(query), None)
    }
    [
        (Builtin::Along(Quantity::GlobalId, None), "get_global_id", "GlobalInvocationId"),
        (along(Query::LocalId), "get_local_id", "LocalInvocationId"),
        (along(Query::GroupId), "get_group_id", "WorkgroupId"),
        (along(Query::LocalSize), "get_local_size", "WorkgroupSize"),
        // Groups are uniform.
        (along(Query::LocalSize), "get_enqueued_local_size", "EnqueuedWorkgroupSize"),
        (along(Query::GlobalSize), "get_global_size", "GlobalSize"),
        (along(Query::GroupCount), "get_num_groups", "NumWorkgroups"),
        (Builtin::Along(Quantity::GlobalOffset, None), "get_global_offset", "GlobalOffset"),
        (Builtin::GlobalLinearId, "get_global_linear_id", "GlobalLinearId"),
        (Builtin::LocalLinearId, "get_local_linear_id", "LocalInvocationIndex"),
        (Builtin::WorkDimensions, "get_work_dim", "WorkDim"),
        (Builtin::SubGroup(SubGroup::Id), "get_sub_group_id", "SubgroupId"),
        (Builtin::SubGroup(SubGroup::LocalId), "get_sub_group_local_id", "SubgroupLocalInvocationId"),
        (Builtin::SubGroup(SubGroup::Size), "get_sub_group_size", "SubgroupSize"),
        (Builtin::SubGroup(SubGroup::MaxSize), "get_max_sub_group_size", "SubgroupMaxSize"),
        (Builtin::SubGroup(SubGroup::Count), "get_num_sub_groups", "NumSubgroups"),
        (Builtin::SubGroup(SubGroup::Count), "get_enqueued_num_sub_groups", "NumEnqueuedSubgroups"),
        (Builtin::Mask(Mask::Equal), "get_sub_group_eq_mask", "SubgroupEqMask"),
        (Builtin::Mask(Mask::Less), "get_sub_group_lt_mask", "SubgroupLtMask"),
        (Builtin::Mask(Mask::LessOrEqual), "get_sub_group_le_mask", "SubgroupLeMask"),
        (Builtin::Mask(Mask::Greater), "get_sub_group_gt_mask", "SubgroupGtMask"),
        (Builtin::Mask(Mask::GreaterOrEqual), "get_sub_group_ge_mask", "SubgroupGeMask"),
    ]
};

/// Each barrier and fence: its name, its mangled parameters and their number.
const SYNCHRONIZATIONS: [(Synchronization, &str, &str, usize); 15] = {
    use Synchronization::*;
    [
        (GroupBarrier, "barrier", "j", 1),
        (GroupBarrier, "work_group_barrier", "j", 1),
        (GroupBarrier, "work_group_barrier", "j12memory_scope", 2),
        (SubGroupBarrier, "sub_group_barrier", "j", 1),
        (SubGroupBarrier, "sub_group_barrier", "j12memory_scope", 2),
        (Fence, "mem_fence", "j", 1),
        (Fence, "read_mem_fence", "j", 1),
        (Fence, "write_mem_fence", "j", 1),
        (Fence, "atomic_work_item_fence", "j12memory_order12memory_scope", 3),
        (ControlBarrier, "__spirv_ControlBarrier", "iii", 3),
        (ControlBarrier, "__spirv_ControlBarrier", "jjj", 3),
        (ControlBarrier, "__spirv_ControlBarrier", "N5__spv5Scope4FlagES1_j", 3),
        (MemoryBarrier, "__spirv_MemoryBarrier", "ii", 2),
        (MemoryBarrier, "__spirv_MemoryBarrier", "jj", 2),
        (MemoryBarrier, "__spirv_MemoryBarrier", "N5__spv5Scope4FlagEj", 2),
    ]
};

/// The read that `lower-work-items` leaves for `globaloffset`.
pub(crate) const OFFSET_READ: &str = "_Z27__spirv_BuiltInGlobalOffseti";

/// The Itanium mangling of a free function.
fn mangle(name: &str, parameters: &str) -> String {
    format!("_Z{}{name}{parameters}", name.len())
}

/// The variable that SPIR-V has for the query `spirv`.
pub(crate) fn variable_name(spirv: &str) -> String {
    format!("__spirv_BuiltIn{spirv}")
}

/// The function that answers as that variable does.
pub(crate) fn function_name(builtin: Builtin, spirv: &str) -> String {
    mangle(&variable_name(spirv), if matches!(builtin, Builtin::Along(..)) { "i" } else { "v" })
}

/// Every function that is a builtin, by its symbol.
pub(crate) fn functions() -> &'static [(String, Builtin)] {
    static ALL: LazyLock<Vec<(String, Builtin)>> = LazyLock::new(|| {
        let mut all = Vec::new();
        for (builtin, opencl, spirv) in QUERIES {
            all.push((mangle(opencl, if matches!(builtin, Builtin::Along(..)) { "j" } else { "v" }), builtin));
            all.push((function_name(builtin, spirv), builtin));
            let Builtin::Along(quantity, _) = builtin else {
                all.push((mangle(&format!("__spirv_{spirv}"), "v"), builtin));
                continue;
            };
            for axis in Axis::ALL {
                let name = mangle(&format!("__spirv_{spirv}_{}", axis.name()), "v");
                all.push((name, Builtin::Along(quantity, Some(axis))));
            }
        }
        for (kind, name, parameters, count) in SYNCHRONIZATIONS {
            all.push((mangle(name, parameters), Builtin::Synchronize(kind, count)));
        }
        all
    });
    &ALL
}

/// Each function that gives `quantity`, with its axis.
pub(crate) fn spellings(quantity: Quantity) -> impl Iterator<Item = (&'static str, Option<Axis>)> {
    functions().iter().filter_map(move |(name, builtin)| match *builtin {
        Builtin::Along(own, axis) if own == quantity => Some((name.as_str(), axis)),
        _ => None,
    })
}

/// Whether `symbol` is a function or variable that `lower-work-items` or `globaloffset` lowers.
///
/// Keep a library's definitions of these out of a module that is yet to be lowered, with
/// [`Library::without`](inkpass::Library::without): a vendor's global id has no offset that the passes can see.
pub fn is_work_item_builtin(symbol: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
        let variables = QUERIES.into_iter().map(|(_, _, spirv)| variable_name(spirv));
        functions().iter().map(|(name, _)| name.clone()).chain(variables).map(String::into_bytes).collect()
    });
    NAMES.contains(symbol)
}

impl Builtin {
    /// The type of the builtin as a function, where `size` is `size_t`.
    pub(crate) fn signature<'ir>(self, module: Module<'ir>, size: Type<'ir>) -> Result<Type<'ir>> {
        let word = module.int_type(32);
        Ok(match self {
            Self::Along(_, None) => size.function(&[word]),
            Self::Along(_, Some(_)) | Self::GlobalLinearId | Self::LocalLinearId => size.function(&[]),
            Self::WorkDimensions | Self::SubGroup(_) => word.function(&[]),
            Self::Mask(_) => word.vector(4)?.function(&[]),
            Self::Synchronize(_, count) => module.void_type().function(&vec![word; count]),
        })
    }

    /// Whether its value depends on the global offset.
    pub(crate) fn includes_offset(self) -> bool {
        matches!(self, Self::Along(Quantity::GlobalId | Quantity::GlobalOffset, _))
    }
}

/// Declares a query, which only reads what never changes.
pub(crate) fn declare_query<'ir>(editor: &mut Editor<'ir>, name: &str, signature: Type<'ir>) -> Result<Function<'ir>> {
    let module = editor.module();
    let query = editor.declare(name, signature)?;
    if query.is_declaration() && query.attributes().memory() != Some(Memory::NONE) {
        for attribute in
            [module.attribute("nounwind")?, module.attribute("willreturn")?, module.memory_attribute(Memory::NONE)?]
        {
            editor.add_attribute(query.attributes(), Slot::Function, attribute)?;
        }
    }
    Ok(query)
}

/// The builtin `name`, if the module declares it and does not define it. It and its calls must have the type `wanted`.
pub(crate) fn undefined<'ir>(module: Module<'ir>, name: &str, wanted: Type<'ir>) -> Result<Option<Function<'ir>>> {
    let Some(builtin) = module.function(name).filter(|function| function.is_declaration()) else { return Ok(None) };
    require_signature(builtin, wanted)?;
    Ok(Some(builtin))
}

pub(crate) fn require_signature<'ir>(builtin: Function<'ir>, wanted: Type<'ir>) -> Result<()> {
    let wrong = |how: &str, found: Type<'ir>| {
        Error::new(format!("the builtin `{}` is {how} as `{found}`, but its type is `{wanted}`", builtin.name()))
    };
    if builtin.signature() != wanted {
        let error = wrong("declared", builtin.signature());
        return Err(match builtin.call_sites().next_back() {
            Some(call) => error.at(call),
            None => error,
        });
    }
    match builtin.call_sites().rfind(|call| call.signature() != wanted) {
        Some(call) => Err(wrong("called", call.signature()).at(call)),
        None => Ok(()),
    }
}
