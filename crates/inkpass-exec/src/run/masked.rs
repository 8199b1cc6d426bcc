//! The intrinsics that load or store some lanes of a vector.

use super::input::Wish;
use super::machine::Machine;
use crate::program::code::CallSite;
use crate::value::{Result, Scalar, not_modelled};

impl<'p> Machine<'p, '_> {
    /// The result of `llvm.masked.NAME`, if it is modelled.
    pub(super) fn call_masked(
        &mut self,
        name: &str,
        site: &'p CallSite,
        arguments: &[Scalar],
    ) -> Result<Option<Vec<Scalar>>> {
        let (loads, shape, pointers) = match (name, &site.header.parameters[..]) {
            ("load" | "gather", [pointers, _, values]) => (true, &values.shape, pointers.shape.len()),
            ("store" | "scatter", [values, pointers, _]) => (false, &values.shape, pointers.shape.len()),
            _ => return Ok(None),
        };
        let count = shape.len();
        if shape.is_packed || arguments.len() != pointers + 2 * count {
            return Ok(None);
        }
        let (values, rest) = match loads {
            true => (&arguments[pointers + count..], arguments),
            false => arguments.split_at(count),
        };
        let (mut values, (pointers, mask)) = (values.to_vec(), rest.split_at(pointers));
        for (index, &(lane, offset)) in shape.leaves.iter().enumerate() {
            if !mask[index].is_known() {
                return Err(not_modelled("a mask that is poison or `undef`"));
            }
            if mask[index].bits == 0 {
                continue;
            }
            let pointer = match pointers {
                [first] => Scalar { bits: first.bits.wrapping_add(offset.into()), ..*first },
                _ => pointers[index],
            };
            // The alignment is an attribute of the pointer, which is poison by now if it has broken that.
            let place = self.place(pointer, lane.bytes() as u64, 1)?;
            match loads {
                true => values[index] = self.read_scalar(place, lane, &site.tag, Wish::default())?,
                false => self.write_scalar(place, lane, values[index], &site.tag)?,
            }
        }
        Ok(Some(if loads { values } else { Vec::new() }))
    }
}
