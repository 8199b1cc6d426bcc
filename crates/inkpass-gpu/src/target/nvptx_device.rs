//! What NVIDIA's intrinsics do, for validation.

use inkpass::device::{Builtin, Device, Exchange, Launches, Reply, Space, WorkItem};
use inkpass::ir::{Function, Global, Module, Slot};

use super::Axis;

const LANES: u32 = 32;

pub(super) struct NvptxDevice;

impl Device for NvptxDevice {
    fn space(&self, address_space: u32) -> Space {
        match address_space {
            3 => Space::Shared,
            4 | 101 => Space::Constant,
            _ => Space::Other,
        }
    }

    fn launches<'ir>(&self, _: Module<'ir>, _: Function<'ir>) -> Launches {
        let mut launches = Launches::default();
        launches.lanes = Some(LANES);
        launches
    }

    fn builtin(&self, declaration: Global<'_>) -> Option<Builtin> {
        let function = declaration.as_function()?;
        let name = function.intrinsic()?.strip_prefix("llvm.nvvm.")?;
        let known = match name.split_once('.') {
            Some(("read", rest)) => rest.strip_prefix("ptx.sreg.").and_then(register),
            Some(("shfl", rest)) => rest.strip_prefix("sync.").and_then(shuffle),
            Some(("vote", rest)) => rest.strip_suffix(".sync").and_then(vote),
            Some(("membar", _)) => Some(Builtin::new(|_, _| Some(Reply::Values(Vec::new())))),
            None if name == "barrier0" => Some(Builtin::new(|_, _| Some(Reply::Barrier))),
            Some(("barrier", "cta.sync.aligned.all" | "cta.sync.all" | "sync") | ("bar", "sync")) => {
                Some(Builtin::new(|_, arguments| (arguments == [Some(0)]).then_some(Reply::Barrier)))
            }
            Some(("bar", "warp.sync")) => Some(Builtin::new(|_, arguments| {
                Some(Reply::SubGroup(Some((*arguments.first()?)?), Exchange::Barrier))
            })),
            _ => None,
        };
        // Any other that involves several work-items is no function of its arguments.
        known.or_else(|| function.attributes().has(Slot::Function, "convergent").then(|| Builtin::new(|_, _| None)))
    }
}

fn register(name: &str) -> Option<Builtin> {
    let (name, part) = name.split_once('.').unwrap_or((name, ""));
    let axis = Axis::ALL.iter().position(|it| it.name() == part);
    let read: fn(&WorkItem, usize) -> u32 = match (name, part, axis) {
        ("tid", _, Some(_)) => |item, axis| item.local_id[axis],
        ("ntid", _, Some(_)) => |item, axis| item.local_size[axis],
        ("ctaid", _, Some(_)) => |item, axis| item.group_id[axis],
        ("nctaid", _, Some(_)) => |item, axis| item.group_count[axis],
        ("warpsize", ..) => |_, _| LANES,
        ("laneid", ..) => |item, _| lane(item),
        ("lanemask", "eq", _) => |item, _| 1 << lane(item),
        ("lanemask", "lt", _) => |item, _| !(u32::MAX << lane(item)),
        ("lanemask", "le", _) => |item, _| !(u32::MAX << 1 << lane(item)),
        ("lanemask", "ge", _) => |item, _| u32::MAX << lane(item),
        ("lanemask", "gt", _) => |item, _| u32::MAX << 1 << lane(item),
        _ => return None,
    };
    Some(Builtin::new(move |item, _| Some(Reply::Values(vec![read(item, axis.unwrap_or(0)).into()]))))
}

fn lane(item: &WorkItem) -> u32 {
    item.linear_id() % LANES
}

/// `shfl.sync`, whose last operand has a mask of segments above the lane that it is clamped to.
fn shuffle(name: &'static str) -> Option<Builtin> {
    let (mode, ty) = name.split_once('.')?;
    Some(Builtin::new(move |item, arguments| {
        let &[Some(members), _, Some(operand), Some(control)] = arguments else { return None };
        let own = i64::from(lane(item));
        let [operand, clamp, segment] = [operand, control, control >> 8].map(|it| (it & 31) as i64);
        let bound = (own & segment) | (clamp & !segment);
        let source = match mode {
            "up" => own - operand,
            "down" => own + operand,
            "bfly" => own ^ operand,
            "idx" => (own & segment) | (operand & !segment),
            _ => return None,
        };
        let is_in_range = if mode == "up" { source >= bound } else { source <= bound };
        let (lane, flag) = (if is_in_range { source } else { own } as u32, ty.ends_with('p').then_some(is_in_range));
        Some(Reply::SubGroup(Some(members), Exchange::Read { argument: 1, lane, flag }))
    }))
}

fn vote(name: &str) -> Option<Builtin> {
    let count: fn(u64, u64) -> u64 = match name {
        "ballot" => |ayes, _| ayes,
        "all" => |ayes, all| (ayes == all).into(),
        "any" => |ayes, _| (ayes != 0).into(),
        "uni" => |ayes, all| (ayes == 0 || ayes == all).into(),
        _ => return None,
    };
    Some(Builtin::new(move |_, arguments| {
        let &[Some(members), Some(vote)] = arguments else { return None };
        Some(Reply::SubGroup(Some(members), Exchange::Vote(vote != 0, count)))
    }))
}
