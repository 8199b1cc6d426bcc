//! What AMD's intrinsics do, for validation.

use inkpass::device::{Builtin, Device, Exchange, Launches, Reply, Space, WorkItem};
use inkpass::ir::{Function, Global, Metadata, Module, Slot};

use super::Axis;

pub(super) struct AmdgpuDevice {
    /// Whether the implicit arguments are laid out as they have been since version 5 of the code object.
    has_grid_in_arguments: bool,
}

impl AmdgpuDevice {
    pub(super) fn new(module: Module<'_>) -> Self {
        let mut flags = module.named_metadata("llvm.module.flags").into_iter().flatten();
        let version = flags.find_map(|flag| match *flag.operands().as_slice() {
            [_, Metadata::String(b"amdhsa_code_object_version"), Metadata::Value(version)] => version.as_u64(),
            _ => None,
        });
        Self { has_grid_in_arguments: version.is_none_or(|it| it >= 500) }
    }
}

impl Device for AmdgpuDevice {
    fn space(&self, address_space: u32) -> Space {
        match address_space {
            3 => Space::Shared,
            4 | 6 => Space::Constant,
            _ => Space::Other,
        }
    }

    fn launches<'ir>(&self, _: Module<'ir>, function: Function<'ir>) -> Launches {
        let numbers = |key| -> Option<Vec<u32>> {
            function.attributes().string(key)?.split(',').map(|it| it.trim().parse().ok()).collect()
        };
        let mut launches = Launches::default();
        launches.lanes = lanes(function);
        if let Some(&[fewest, most]) = numbers("amdgpu-flat-work-group-size").as_deref() {
            launches.items = fewest..=most;
        }
        if let Some(&[x, y, z]) = numbers("amdgpu-max-num-workgroups").as_deref() {
            launches.most_groups = [x, y, z].map(|it| if it == 0 { u32::MAX } else { it });
        }
        launches
    }

    /// `amdgpu-simplifylib` rewrites OpenCL's mathematics and pipes. The first are free functions on numbers.
    fn is_library_name(&self, name: &str) -> bool {
        let is_free = name.strip_prefix("_Z").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        (is_free && !name.contains("ocl_")) || name.starts_with("__read_pipe_") || name.starts_with("__write_pipe_")
    }

    fn builtin(&self, declaration: Global<'_>) -> Option<Builtin> {
        let function = declaration.as_function()?;
        let name = function.intrinsic()?.strip_prefix("llvm.amdgcn.")?;
        let axis = Axis::ALL.iter().position(|it| name.ends_with(it.name()));
        let value = |number: u32| Reply::Values(vec![number.into()]);
        let among_active = |exchange| Some(Reply::SubGroup(None, exchange));
        Some(match (name, axis) {
            (_, Some(axis)) if name.starts_with("workitem.id.") => {
                Builtin::new(move |item, _| Some(value(item.local_id[axis])))
            }
            (_, Some(axis)) if name.starts_with("workgroup.id.") => {
                Builtin::new(move |item, _| Some(value(item.group_id[axis])))
            }
            ("dispatch.ptr", _) => Builtin::new(|item, _| Some(dispatch_packet(item))),
            ("implicitarg.ptr", _) if self.has_grid_in_arguments => {
                Builtin::new(|item, _| Some(implicit_arguments(item)))
            }
            ("wavefrontsize", _) => Builtin::new(move |item, _| item.lanes.map(value)),
            ("mbcnt.lo" | "mbcnt.hi", _) => Builtin::new(move |item, arguments| {
                let &[Some(mask), Some(added)] = arguments else { return None };
                let below = !(u64::MAX << (item.linear_id() % item.lanes?)) >> if name == "mbcnt.hi" { 32 } else { 0 };
                Some(value((mask & below).count_ones().wrapping_add(added as u32)))
            }),
            ("s.barrier", _) => Builtin::new(|_, _| Some(Reply::Barrier)),
            ("wave.barrier", _) => Builtin::new(move |_, _| among_active(Exchange::Barrier)),
            ("ballot", _) => Builtin::new(move |_, arguments| {
                among_active(Exchange::Vote((*arguments.first()?)? != 0, |ayes, _| ayes))
            }),
            ("readfirstlane", _) => {
                Builtin::new(move |_, _| among_active(Exchange::Broadcast { argument: 0, lane: None }))
            }
            ("readlane", _) => Builtin::new(move |item, arguments| {
                let lane = Some((*arguments.last()?)? as u32 % item.lanes?);
                among_active(Exchange::Broadcast { argument: 0, lane })
            }),
            ("ds.bpermute", _) => Builtin::new(move |item, arguments| {
                let lane = (*arguments.first()?)? as u32 / 4 % item.lanes?;
                among_active(Exchange::Read { argument: 1, lane, flag: None })
            }),
            // Any other that involves several work-items is no function of its arguments.
            _ if function.attributes().has(Slot::Function, "convergent") => Builtin::new(|_, _| None),
            _ => return None,
        })
    }
}

/// With no processor named, the back end's options decide.
fn lanes(function: Function<'_>) -> Option<u32> {
    let features = function.attributes().string("target-features").unwrap_or_default();
    let stated = features.rsplit(',').find_map(|it| it.strip_prefix("+wavefrontsize")?.parse().ok());
    stated.or_else(|| {
        let processor = function.attributes().string("target-cpu")?;
        let model = processor.strip_prefix("gfx")?;
        Some(if model.starts_with('1') { 32 } else { 64 })
    })
}

/// `size` bytes, of which only `fields` are known: each an offset, a width, and values that follow one another.
fn table(size: usize, fields: &[(usize, usize, &[u32])]) -> Reply {
    let mut bytes = vec![None; size];
    for &(offset, width, values) in fields {
        let known = values.iter().flat_map(|&it| u64::from(it).to_le_bytes().into_iter().take(width));
        for (to, byte) in bytes[offset..].iter_mut().zip(known) {
            *to = Some(byte);
        }
    }
    Reply::Bytes(bytes)
}

/// HSA's packet. HIP always launches in three dimensions.
fn dispatch_packet(item: &WorkItem) -> Reply {
    let global_size = [0, 1, 2].map(|axis| item.local_size[axis] * item.group_count[axis]);
    table(64, &[(2, 2, &[3]), (4, 2, &item.local_size), (10, 2, &[0]), (12, 4, &global_size)])
}

/// Groups are uniform, so nothing remains for a last one; and HIP knows no offset.
fn implicit_arguments(item: &WorkItem) -> Reply {
    table(
        256,
        &[(0, 4, &item.group_count), (12, 2, &item.local_size), (18, 2, &[0; 3]), (40, 8, &[0; 3]), (64, 2, &[3])],
    )
}
