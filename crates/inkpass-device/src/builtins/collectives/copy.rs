//! SPIR-V's copies between global and local memory.

use crate::builtins::request::{Recipe, Request, recipe};
use crate::builtins::signature::Element;

const LOCAL: u32 = 3;

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let (void, long) = (request.module.void_type(), request.module.int_type(64));
    match (request.name.as_str(), &request.parameters[..]) {
        ("__spirv_GroupWaitEvents", [_, ..]) => {
            recipe(move |body, arguments| body.routine("__inkpass_wait", None, void, &arguments[..1]))
        }
        ("__spirv_GroupAsyncCopy", [_, to, _, _, _, _]) => {
            let unit = Element::Unsigned(to.element.bits()?.max(8));
            // A vector of three takes the room of four.
            let (units, is_inward) = (to.lanes.next_power_of_two(), to.pointer? == LOCAL);
            recipe(move |body, arguments| {
                let (to, from) = (body.generic(arguments[1])?, body.generic(arguments[2])?);
                let (count, stride) =
                    (body.resize(arguments[3], long, false)?, body.resize(arguments[4], long, false)?);
                // The stride is that of the global side.
                let (to_stride, from_stride) = if is_inward { (long.int(1)?, stride) } else { (stride, long.int(1)?) };
                let all = [to, from, long.int(units.into())?, count, to_stride, from_stride, arguments[0]];
                body.routine("__inkpass_copy", Some(&unit), void, &all)?;
                Ok(arguments[5])
            })
        }
        _ => None,
    }
}
