//! Sub-groups: the hardware cuts a group into them in the order of its linear ids, so only the last may be short.

use inkpass::Result;
use inkpass::edit::Builder;
use inkpass::ir::{Opcode, Value};

use super::ids::Grid;
use crate::builtins::{Mask, SubGroup};

pub(super) const UNKNOWN: &str = "this target has no sub-groups that inkpass knows of";

/// The answer as an `i32`, or nothing if the target has no sub-groups.
pub(super) fn query<'ir>(
    at: &mut Builder<'_, 'ir>,
    grid: Grid<'_, 'ir>,
    query: SubGroup,
) -> Result<Option<Value<'ir>>> {
    let Some(lanes) = grid.target.sub_group_lanes(at)? else { return Ok(None) };
    let word = lanes.ty();
    let grid = Grid { size: word, ..grid };
    Ok(Some(match query {
        SubGroup::MaxSize => lanes,
        SubGroup::Id | SubGroup::LocalId => {
            let item = grid.local_linear_id(at)?;
            at.binary(if query == SubGroup::Id { Opcode::UDiv } else { Opcode::URem }, item, lanes)?
        }
        SubGroup::Count => {
            let items = grid.group_items(at)?;
            let last = at.binary(Opcode::Sub, items, word.int(1)?)?;
            let last_id = at.binary(Opcode::UDiv, last, lanes)?;
            at.binary(Opcode::Add, last_id, word.int(1)?)?
        }
        SubGroup::Size => {
            let (item, items) = (grid.local_linear_id(at)?, grid.group_items(at)?);
            let lane = at.binary(Opcode::URem, item, lanes)?;
            let first = at.binary(Opcode::Sub, item, lane)?;
            let left = at.binary(Opcode::Sub, items, first)?;
            at.intrinsic("llvm.umin", word, &[left, lanes])?.into()
        }
    }))
}

/// An `i64` with a bit for each member of the sub-group.
pub(super) fn members<'ir>(at: &mut Builder<'_, 'ir>, grid: Grid<'_, 'ir>) -> Result<Option<Value<'ir>>> {
    let Some(size) = query(at, grid, SubGroup::Size)? else { return Ok(None) };
    let long = at.module().int_type(64);
    let size = at.cast(Opcode::ZExt, size, long)?;
    let absent = at.binary(Opcode::Sub, long.int(64)?, size)?;
    Ok(Some(at.binary(Opcode::LShr, long.int(-1)?, absent)?))
}

/// The mask as four words.
pub(super) fn mask<'ir>(at: &mut Builder<'_, 'ir>, grid: Grid<'_, 'ir>, mask: Mask) -> Result<Option<Value<'ir>>> {
    let Some(lane) = query(at, grid, SubGroup::LocalId)? else { return Ok(None) };
    let (word, long) = (lane.ty(), at.module().int_type(64));
    let lane = at.cast(Opcode::ZExt, lane, long)?;
    let from_lane_zero = match mask {
        Mask::Equal => 1,
        Mask::Less | Mask::GreaterOrEqual => -1,
        Mask::LessOrEqual | Mask::Greater => -2,
    };
    let mut bits = at.binary(Opcode::Shl, long.int(from_lane_zero)?, lane)?;
    match mask {
        Mask::Equal => {}
        Mask::Less | Mask::LessOrEqual => bits = at.binary(Opcode::Xor, bits, long.int(-1)?)?,
        Mask::Greater | Mask::GreaterOrEqual => {
            let Some(members) = members(at, grid)? else { return Ok(None) };
            bits = at.binary(Opcode::And, bits, members)?;
        }
    }
    let halves = at.insert_element(long.vector(2)?.zero()?, bits, word.zero()?)?;
    Ok(Some(at.cast(Opcode::BitCast, halves, word.vector(4)?)?))
}
