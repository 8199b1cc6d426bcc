//! `single-entry`: a kernel's twin takes its name, and the copies that assume a zero offset go.

use inkpass::analysis::CallGraph;
use inkpass::edit::{Clones, Editor, UsedList};
use inkpass::ir::{Function, Slot};
use inkpass::{Error, Result};
use rustc_hash::FxHashSet;

use crate::target::Target;

/// The attribute of the parameter that a kernel has gained.
pub(crate) const OFFSET_PARAMETER: &str = "inkpass-global-offset";

/// Erases the kernels that have a twin, and the originals that only those reach.
///
/// `graph` is from before the cloning. The twins have the kernels' names already.
pub(super) fn drop_originals<'ir>(
    editor: &mut Editor<'ir>,
    target: &dyn Target,
    graph: &CallGraph<'ir>,
    clones: &Clones<'ir>,
) -> Result<()> {
    let module = editor.module();
    let originals = || clones.pairs().iter().map(|&(original, _)| original);
    let from_kernels = graph.reached_from(originals().filter(|&it| target.is_kernel(it)));
    let lists = [(UsedList::Linker, "llvm.used"), (UsedList::Compiler, "llvm.compiler.used")];
    let listed: FxHashSet<_> = lists.iter().flat_map(|(list, _)| list.members(module)).collect();
    let has_other_user = |&it: &Function<'ir>| {
        !from_kernels.contains(it) || it.is_address_taken() || (listed.contains(&*it) && !target.is_kernel(it))
    };
    let mut stays: FxHashSet<_> =
        graph.reached_from(originals().filter(has_other_user)).functions().iter().copied().collect();
    let aliased = module.aliases().filter_map(|alias| alias.base_object()?.as_function());
    stays.extend(graph.reached_from(aliased).functions());
    for &(kernel, twin) in clones.pairs().iter().filter(|(original, _)| target.is_kernel(*original)) {
        if stays.contains(&kernel) {
            let message = format!("kernel `{}` cannot gain a parameter, as more than kernels refer to it", twin.name());
            return Err(Error::new(message).at(twin).help("lower the module without `single-entry`"));
        }
        let mark = module.string_attribute(OFFSET_PARAMETER, "")?;
        editor.add_attribute(twin.attributes(), Slot::Parameter(kernel.parameters().len()), mark)?;
    }
    let goes = |function: Function<'ir>| clones.of(function).is_some() && !stays.contains(&function);
    for (list, name) in lists {
        let mut members = list.members(module);
        let count = members.len();
        members.retain(|member| !member.as_function().is_some_and(goes));
        if let Some(variable) = module.global(name).filter(|_| members.len() < count) {
            editor.erase_global(variable)?;
            editor.mark_used(list, &members)?;
        }
    }
    for function in graph.components().into_iter().rev().flatten().filter(|&it| goes(it)) {
        // Its callers have gone, but for those in a cycle with it.
        if function.is_used() {
            editor.replace_uses(function, function.ty().poison())?;
        }
        editor.erase_global(*function)?;
    }
    Ok(())
}
