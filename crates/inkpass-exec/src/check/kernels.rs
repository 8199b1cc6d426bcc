//! What a comparison does differently for kernels.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::code::SymbolId;
use crate::program::header::Port;
use crate::program::on_device::Passed;
use crate::run::Entry;
use crate::run::input::Input;
use crate::run::launch::Launch;
use crate::run::version::{Pair, Version};
use crate::value::Lane;

fn is_kernel(version: Version<'_>, id: SymbolId) -> bool {
    version.get(id).and_then(|it| it.launched()).is_some_and(|it| it.launches.is_kernel)
}

/// The kernels that lead to one of `changed` or have gained a twin. Only a launch shows that one keeps its offset.
pub(super) fn to_launch(
    pair: Pair<'_>,
    order: &[SymbolId],
    changed: &[SymbolId],
    users: impl FnOnce() -> FxHashMap<SymbolId, Vec<SymbolId>>,
) -> Vec<SymbolId> {
    let kernels =
        Vec::from_iter(order.iter().copied().filter(|&id| is_kernel(pair.before, id) && is_kernel(pair.after, id)));
    if kernels.is_empty() {
        return kernels;
    }
    let changed: FxHashSet<_> = changed.iter().copied().collect();
    let (users, mut reached, mut pending) = (users(), changed.clone(), Vec::from_iter(changed.iter().copied()));
    while let Some(used) = pending.pop() {
        pending.extend(users.get(&used).into_iter().flatten().filter(|&&it| reached.insert(it)));
    }
    let twin = |version: Version<'_>, id| version.get(id).and_then(|it| it.launched()?.twin);
    let is_touched = |id: SymbolId| reached.contains(&id) || twin(pair.before, id) != twin(pair.after, id);
    kernels.into_iter().filter(|&id| is_touched(id) && !changed.contains(&id)).collect()
}

/// Whether a host can give both the same arguments: a pointer to shared memory may have become an offset.
pub(super) fn take_the_same_launch(pair: Pair<'_>, before: Entry<'_>, after: Entry<'_>) -> bool {
    let Some(kernel) = pair.before.get(before.id).and_then(|it| it.launched()) else { return false };
    let (old, new) = (&before.header.parameters, &after.header.parameters);
    let is_alike = |((old, new), &passed): ((&Port, &Port), &Passed)| {
        old.shape == new.shape || (passed == Passed::Shared && matches!(new.shape.leaves[..], [(Lane::Int(32..), _)]))
    };
    kernel.launches.is_kernel
        && is_kernel(pair.after, after.id)
        && old.len() == new.len()
        && old.iter().zip(new).zip(&kernel.parameters).all(is_alike)
}

/// The launch that `input` stands for, in words. It also corrects `arguments` where they are the launch's.
pub(super) fn describe(pair: Pair<'_>, entry: Entry<'_>, input: &Input, arguments: &mut [String]) -> Option<String> {
    let launch = Launch::of(pair, entry.id, input).ok()??;
    for ((line, name), &passed) in
        arguments.iter_mut().zip(&entry.code.parameter_names).zip(&launch.function.parameters)
    {
        if passed == Passed::Shared && launch.function.launches.is_kernel {
            *line = format!("{name} = a buffer in shared memory");
        }
    }
    Some(launch.describe(pair))
}
