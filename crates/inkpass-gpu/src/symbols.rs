//! Names for new symbols.

use inkpass::ir::Module;

/// `wanted` if it is free, or else the first of `wanted_1`, `wanted_2`… that is. PTX allows no `.` in a name.
pub(crate) fn free_name(module: Module<'_>, wanted: Vec<u8>) -> Vec<u8> {
    let (mut name, mut number) = (wanted.clone(), 0_u64);
    while module.global(&name).is_some() {
        number += 1;
        name = [&wanted[..], format!("_{number}").as_bytes()].concat();
    }
    name
}
