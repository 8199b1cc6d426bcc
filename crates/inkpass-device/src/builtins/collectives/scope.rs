//! Who takes part in a collective.

use inkpass::Result;
use inkpass::ir::Value;

use crate::builtins::body::Body;

/// `builtins/common.h` has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Group = 2,
    SubGroup = 3,
    /// Those of the sub-group that are at the call.
    ActiveLanes = 16,
    /// SPIR-V's first argument says.
    Given,
}

impl Scope {
    pub(super) fn value<'ir>(self, body: &Body<'_, 'ir>, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
        if self == Self::Given { Ok(arguments[0]) } else { body.word(self as i64) }
    }
}

/// The scope that a name begins with, the rest of the name, and whether it is SPIR-V's.
pub(super) fn split(name: &str) -> Option<(Scope, &str, bool)> {
    const STARTS: [(&str, Scope); 6] = [
        ("work_group_", Scope::Group),
        ("sub_group_non_uniform_", Scope::ActiveLanes),
        ("sub_group_", Scope::SubGroup),
        ("intel_sub_group_", Scope::SubGroup),
        ("__spirv_GroupNonUniform", Scope::ActiveLanes),
        ("__spirv_Group", Scope::Given),
    ];
    STARTS.into_iter().find_map(|(start, scope)| Some((scope, name.strip_prefix(start)?, start.starts_with("__spirv"))))
}
