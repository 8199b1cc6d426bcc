//! A target as validation sees it: its hardware, the front ends' builtins, and how a host launches a lowered kernel.
//!
//! What the builtins give is written here from their definitions, and shares no arithmetic with their lowering.

use std::rc::Rc;
use std::sync::Arc;

use inkpass::device::{self, Device, Exchange, Launches, Reply, Space, WorkItem};
use inkpass::ir::{Function, Global, Module};

use crate::builtins::{self, Builtin, Mask, QUERIES, Quantity, SubGroup, Synchronization};
use crate::global_offset::{TWIN_SUFFIX, pointer_intrinsics};
use crate::local_accessor::recorded_offsets;
use crate::target::{Query, Target, Targets};

struct Gpu {
    target: Arc<dyn Target>,
    /// Without it, nothing says what a builtin has been lowered to.
    hardware: Option<Box<dyn Device>>,
    /// The bytes of a `size_t`.
    size: usize,
}

pub(crate) fn device_for(targets: &Targets, module: Module<'_>) -> Option<Rc<dyn Device>> {
    let target = targets.find_shared(&module.triple())?.clone();
    let size = target.size_type(module).int_bits()?.min(64) as usize / 8;
    Some(Rc::new(Gpu { hardware: target.device(module), target, size }))
}

impl Device for Gpu {
    fn space(&self, address_space: u32) -> Space {
        match &self.hardware {
            Some(hardware) => hardware.space(address_space),
            None if address_space == self.target.address_spaces().shared => Space::Shared,
            None => Space::Other,
        }
    }

    fn launches<'ir>(&self, module: Module<'ir>, function: Function<'ir>) -> Launches {
        let Some(hardware) = &self.hardware else { return Launches::default() };
        let (mut launches, bounds) = (hardware.launches(module, function), self.target.launch_bounds(function));
        let narrow = |size: u64| u32::try_from(size).unwrap_or(u32::MAX);
        launches.required_size = launches.required_size.or(bounds.required.map(|sizes| sizes.map(narrow)));
        launches.items =
            *launches.items.start()..=bounds.most_items.map_or(u32::MAX, narrow).min(*launches.items.end());
        launches.is_kernel = self.target.is_kernel(function);
        if launches.is_kernel {
            // The runtime launches whatever has the name.
            let name = [&function.name_bytes()[..], TWIN_SUFFIX.as_bytes()].concat();
            launches.twin = module.function(&name).filter(|&it| self.target.is_kernel(it)).map(|_| name);
            launches.shared_offsets = recorded_offsets(module).filter(|it| it.0 == function).map(|it| it.1).collect();
        }
        launches
    }

    fn is_library_name(&self, name: &str) -> bool {
        self.hardware.as_ref().is_some_and(|it| it.is_library_name(name))
    }

    fn builtin(&self, declaration: Global<'_>) -> Option<device::Builtin> {
        match (&self.hardware, self.of_front_end(declaration)) {
            (None, Some(_)) => Some(device::Builtin::new(|_, _| None)),
            (hardware, found) => found.or_else(|| hardware.as_ref()?.builtin(declaration)),
        }
    }
}

impl Gpu {
    fn of_front_end(&self, declaration: Global<'_>) -> Option<device::Builtin> {
        let name = declaration.name();
        if pointer_intrinsics(&*self.target).any(|it| it == name) {
            return Some(device::Builtin::new(|item, _| Some(bytes(item.offset.map(u64::from), 4))));
        }
        if !builtins::is_work_item_builtin(name.as_bytes()) {
            return None;
        }
        if declaration.as_function().is_some() {
            let &(_, builtin) = builtins::functions().iter().find(|it| it.0 == name)?;
            return Some(device::Builtin::new(move |item, arguments| call(builtin, item, arguments)));
        }
        let (builtin, ..) = QUERIES.into_iter().find(|it| builtins::variable_name(it.2) == name)?;
        let is_size = matches!(builtin, Builtin::Along(..) | Builtin::GlobalLinearId | Builtin::LocalLinearId);
        let width = if is_size { self.size } else { 4 };
        Some(device::Builtin::new(move |item, _| match builtin {
            Builtin::Along(quantity, _) => Some(bytes([0, 1, 2].map(|axis| along(quantity, item, axis)), width)),
            _ => Some(bytes(values(builtin, item)?, width)),
        }))
    }
}

fn bytes(values: impl IntoIterator<Item = u64>, width: usize) -> Reply {
    Reply::Bytes(values.into_iter().flat_map(|it| it.to_le_bytes().into_iter().take(width)).map(Some).collect())
}

fn call(builtin: Builtin, item: &WorkItem, arguments: &[Option<u64>]) -> Option<Reply> {
    let first = arguments.first().copied().flatten();
    Some(match builtin {
        Builtin::Along(quantity, Some(axis)) => Reply::Values(vec![along(quantity, item, axis as u64)]),
        Builtin::Along(quantity, None) => Reply::Values(vec![along(quantity, item, first?)]),
        Builtin::Synchronize(kind, _) => match (kind, first) {
            (Synchronization::GroupBarrier, _) | (Synchronization::ControlBarrier, Some(2)) => Reply::Barrier,
            (Synchronization::SubGroupBarrier, _) | (Synchronization::ControlBarrier, Some(3)) => {
                Reply::SubGroup(Some(u64::MAX), Exchange::Barrier)
            }
            (Synchronization::ControlBarrier, _) => return None,
            (Synchronization::Fence | Synchronization::MemoryBarrier, _) => Reply::Values(Vec::new()),
        },
        _ => Reply::Values(values(builtin, item)?),
    })
}

fn along(quantity: Quantity, item: &WorkItem, dimension: u64) -> u64 {
    let get = |values: [u32; 3], beyond| values.get(dimension as usize).map_or(beyond, |&it| u64::from(it));
    match quantity {
        Quantity::Hardware(Query::LocalId) => get(item.local_id, 0),
        Quantity::Hardware(Query::GroupId) => get(item.group_id, 0),
        Quantity::Hardware(Query::LocalSize) => get(item.local_size, 1),
        Quantity::Hardware(Query::GroupCount) => get(item.group_count, 1),
        Quantity::Hardware(Query::GlobalSize) => get(item.local_size, 1) * get(item.group_count, 1),
        Quantity::GlobalOffset => get(item.offset, 0),
        Quantity::GlobalId => {
            get(item.group_id, 0) * get(item.local_size, 1) + get(item.local_id, 0) + get(item.offset, 0)
        }
    }
}

/// What a query gives that takes no dimension.
fn values(builtin: Builtin, item: &WorkItem) -> Option<Vec<u64>> {
    let value = match builtin {
        Builtin::LocalLinearId => item.linear_id().into(),
        Builtin::GlobalLinearId => (0..3).rev().fold(0, |outer: u64, axis| {
            let id = along(Quantity::GlobalId, item, axis) - along(Quantity::GlobalOffset, item, axis);
            outer.wrapping_mul(along(Quantity::Hardware(Query::GlobalSize), item, axis)).wrapping_add(id)
        }),
        Builtin::SubGroup(query) => sub_group(query, item)?.into(),
        Builtin::Mask(mask) => {
            let own = sub_group(SubGroup::LocalId, item)?;
            let is_member = |lane: &u32| match mask {
                Mask::Equal => *lane == own,
                Mask::Less => *lane < own,
                Mask::LessOrEqual => *lane <= own,
                Mask::Greater => *lane > own,
                Mask::GreaterOrEqual => *lane >= own,
            };
            let bits: u64 = (0..sub_group(SubGroup::Size, item)?).filter(is_member).map(|lane| 1 << lane).sum();
            return Some(vec![bits & u64::from(u32::MAX), bits >> 32, 0, 0]);
        }
        // The number of dimensions is left to choice, as the user may fix it.
        Builtin::WorkDimensions | Builtin::Along(..) | Builtin::Synchronize(..) => return Some(Vec::new()),
    };
    Some(vec![value])
}

fn sub_group(query: SubGroup, item: &WorkItem) -> Option<u32> {
    let (lanes, id) = (item.lanes?, item.linear_id());
    Some(match query {
        SubGroup::Id => id / lanes,
        SubGroup::LocalId => id % lanes,
        SubGroup::Size => lanes.min(item.group_items() - id / lanes * lanes),
        SubGroup::MaxSize => lanes,
        SubGroup::Count => item.group_items().div_ceil(lanes),
    })
}
