//! Copies between global and local memory.
//!
//! The vendors' libraries have OpenCL's, but not for `half` or sub-groups, and ROCm's with another type of event.

use inkpass::ir::Value;

use super::scope::Scope;
use crate::address_spaces::SHARED;
use crate::builtins::request::{Recipe, Request, recipe};
use crate::builtins::signature::Element;

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (void, long) = (request.module.void_type(), request.module.int_type(64));
    // SPIR-V's begin with their scope.
    let (scope, first) = if request.name.starts_with("__spirv") { (Scope::Given, 1) } else { (Scope::Group, 0) };
    let to = match (request.name.as_str(), request.parameters.get(first..)?) {
        ("wait_group_events" | "__spirv_GroupWaitEvents", _) => {
            return recipe(move |body, arguments| {
                body.routine("__inkpass_wait", None, void, &[scope.value(body, arguments)?])
            });
        }
        ("async_work_group_copy", [to, _, _, _]) => to,
        ("async_work_group_strided_copy" | "__spirv_GroupAsyncCopy", [to, _, _, _, _]) => to,
        _ => return None,
    };
    let unit = Element::Unsigned(to.element.bits()?.max(8));
    // A vector of three takes the room of four.
    let (units, is_inward) = (to.lanes.next_power_of_two(), to.pointer? == SHARED);
    recipe(move |body, arguments| {
        let (one, scope) = (long.int(1)?, scope.value(body, arguments)?);
        let rest: &[Value<'ir>] = &arguments[first..];
        let (to, from, count) = (body.generic(rest[0])?, body.generic(rest[1])?, body.resize(rest[2], long, false)?);
        let stride = if rest.len() == 5 { body.resize(rest[3], long, false)? } else { one };
        // The stride is that of the global side.
        let (to_stride, from_stride) = if is_inward { (one, stride) } else { (stride, one) };
        let all = [to, from, long.int(units.into())?, count, to_stride, from_stride, scope];
        body.routine("__inkpass_copy", Some(&unit), void, &all)?;
        Ok(rest[rest.len() - 1])
    })
}
