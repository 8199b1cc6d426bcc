//! The launch that an input stands for: the grid, the offset, and the work-items that are run.

use super::choices::Dice;
use super::input::Input;
use super::version::Pair;
use crate::device::{Launches, WorkItem};
use crate::program::code::SymbolId;
use crate::program::on_device::Launched;
use crate::value::{Result, not_modelled};

/// The largest group that is run.
const MOST_ITEMS: u64 = 1024;

pub(crate) struct Launch<'p> {
    /// What the first version says of the function.
    pub(crate) function: &'p Launched,
    /// The sizes and the offset.
    pub(crate) grid: WorkItem,
    /// The groups that are run, in this order. No group may count on another.
    pub(super) groups: Vec<[u32; 3]>,
    /// How many work-items of a group are run, if none of them waits for the others.
    pub(super) sample: usize,
    first: u32,
    is_reversed: bool,
    /// The kernel that the second version has for this offset.
    pub(crate) twin: Option<SymbolId>,
}

impl<'p> Launch<'p> {
    /// None if the function is for no device.
    pub(crate) fn of(pair: Pair<'p>, id: SymbolId, input: &Input) -> Result<Option<Self>> {
        let Some(function) = pair.before.get(id).and_then(|it| it.launched()) else { return Ok(None) };
        let (bounds, dice) = (&function.launches, &mut input.dice("launch"));
        let lanes = bounds.lanes.filter(|it| (1..=64).contains(it));
        let local_size = group_size(bounds, lanes, dice).ok_or_else(|| not_modelled("a group of such a size"))?;
        let is_wild = dice.percent(12);
        let mut grid = WorkItem { local_size, lanes, ..WorkItem::default() };
        // Once a kernel has a twin, each of the two is a kernel like any other.
        let has_offset = bounds.is_kernel && function.twin.is_none() && dice.percent(50);
        let mut groups = vec![[0; 3]; if bounds.is_kernel && dice.percent(50) { 2 } else { 1 }];
        for axis in 0..3 {
            let most = bounds.most_groups[axis].min(u32::MAX / local_size[axis]).max(1);
            let count = if is_wild && dice.percent(50) { most } else { most.min(1 + dice.below(3) as u32) };
            grid.group_count[axis] = count;
            for group in &mut groups {
                group[axis] = dice.pick(&[0, 0, count / 2, count - 1]).unwrap_or(0);
            }
            let offsets: &[u32] = if is_wild { &[1, 1 << 16, 1 << 31, u32::MAX] } else { &[1, 2, 3, 5] };
            grid.offset[axis] = dice.pick(offsets).filter(|_| has_offset).unwrap_or(0);
        }
        groups.dedup();
        let twin = pair.after.get(id).and_then(|it| it.launched()?.twin).filter(|_| has_offset);
        let sample = if bounds.is_kernel { dice.pick(&[1, 2, 2, 3]).unwrap_or(1) } else { 1 };
        let first = if dice.percent(50) { 0 } else { dice.below(grid.group_items() as usize) as u32 };
        let sample = sample.min(grid.group_items() as usize);
        Ok(Some(Self { function, grid, groups, sample, first, is_reversed: dice.percent(50), twin }))
    }

    /// The work-item of a group whose turn is the one at `place`.
    pub(super) fn item(&self, group_id: [u32; 3], place: usize) -> WorkItem {
        let (count, [width, height, _]) = (self.grid.group_items(), self.grid.local_size);
        let linear = (self.first + if self.is_reversed { count - place as u32 } else { place as u32 }) % count;
        WorkItem { local_id: [linear % width, linear / width % height, linear / width / height], group_id, ..self.grid }
    }

    /// In words, as in `a grid of 2x1x1 groups of 4x1x1`.
    pub(crate) fn describe(&self, pair: Pair<'_>) -> String {
        let sizes = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
        let place = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
        let mut text = format!("a grid of {} groups of {}", sizes(self.grid.group_count), sizes(self.grid.local_size));
        if !self.function.launches.is_kernel {
            let item = self.item(self.groups[0], 0);
            text = format!("work-item {} of group {} in {text}", place(item.local_id), place(item.group_id));
        }
        if self.grid.offset != [0; 3] {
            text += &format!(", at the offset {}", place(self.grid.offset));
        }
        if let Some(twin) = self.twin.and_then(|it| pair.after.get(it)) {
            text += &format!(", which `{}` is given", twin.name);
        }
        text
    }
}

/// Mostly a few work-items, and now and then whole sub-groups.
fn group_size(bounds: &Launches, lanes: Option<u32>, dice: &mut Dice) -> Option<[u32; 3]> {
    let items = |size: [u32; 3]| size.iter().fold(1_u64, |all, &it| all.saturating_mul(it.into()));
    let can_run = |size: &[u32; 3]| (1..=MOST_ITEMS).contains(&items(*size));
    if let Some(required) = bounds.required_size {
        return Some(required).filter(can_run);
    }
    let lanes = lanes.unwrap_or(32);
    let small = [[1, 1, 1], [2, 1, 1], [4, 1, 1], [4, 1, 1], [8, 1, 1], [2, 2, 1], [4, 2, 1], [3, 2, 1], [2, 3, 2]];
    let large = [[lanes, 1, 1], [lanes, 1, 1], [lanes, 1, 1], [lanes / 2 + 1, 2, 1]];
    let wanted = if dice.percent(20) { dice.pick(&large) } else { dice.pick(&small) };
    let is_allowed = |size: &[u32; 3]| {
        can_run(size)
            && bounds.items.contains(&(items(*size) as u32))
            && size.iter().zip(bounds.most_size).all(|(&it, most)| it <= most)
    };
    wanted.into_iter().chain([[*bounds.items.start().max(&1), 1, 1]]).find(is_allowed)
}
