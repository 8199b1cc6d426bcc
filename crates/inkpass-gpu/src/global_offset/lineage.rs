//! Which functions a run of the pass has made, and which it has zeroed.
//!
//! A clone is known by its shape, as that is all that an earlier release left. Linking may bring an original
//! without its clone, so the originals that other modules can reach are also listed in the module.

use inkpass::analysis::CallGraph;
use inkpass::edit::{Clones, Editor};
use inkpass::ir::{Function, Metadata, Module, Slot};
use inkpass::{Diagnostic, Error, ModuleCx, Result};
use rustc_hash::FxHashSet;

use crate::target::Target;

/// What a twin's name adds to its kernel's.
pub const TWIN_SUFFIX: &str = "_with_offset";

/// Named metadata, with a node for each run of `globaloffset`: the helpers that it zeroed, and the kernels with no twin.
pub const OFFSET_RECORD: &str = "inkpass.offset_lowered";

/// Whether `clone` has what the pass gives a clone of `original`, and a front end gives no function.
fn has_shape_of_clone<'ir>(clone: Function<'ir>, original: Function<'ir>) -> bool {
    let index = original.parameters().len();
    let Some(offset) = clone.parameters().nth(index).filter(|_| clone.parameters().len() == index + 1) else {
        return false;
    };
    let attribute = |name| clone.attributes().get(Slot::Parameter(index), name);
    let is_offset = match attribute("byval").or(attribute("byref")).and_then(|it| it.as_type()) {
        Some(words) => words.length() == Some(3) && words.element().and_then(|it| it.int_bits()) == Some(32),
        None => offset.ty().address_space().is_some() && attribute("noundef").is_none(),
    };
    is_offset
        && offset.name_bytes().is_empty()
        && clone.signature().result() == original.signature().result()
        && clone.calling_convention() == original.calling_convention()
}

/// The clone that `globaloffset` made of `original`, if `module` has it under its first choice of name.
///
/// A kernel's twin always has that name. A function that only has the name is no clone.
pub fn clone_of<'ir>(module: Module<'ir>, original: Function<'ir>) -> Option<Function<'ir>> {
    let clone = module.function([&original.name_bytes()[..], TWIN_SUFFIX.as_bytes()].concat())?;
    has_shape_of_clone(clone, original).then_some(clone)
}

/// The function of `module` that `globaloffset` made `clone` from, if it did.
pub fn original_of<'ir>(module: Module<'ir>, clone: Function<'ir>) -> Option<Function<'ir>> {
    let name = clone.name_bytes();
    // A number follows the suffix if the name was taken.
    let end = name.iter().rposition(|byte| !byte.is_ascii_digit() && !b"._".contains(byte))?;
    let original = module.function(name[..=end].strip_suffix(TWIN_SUFFIX.as_bytes())?)?;
    has_shape_of_clone(clone, original).then_some(original)
}

pub(super) fn record<'ir>(editor: &mut Editor<'ir>, target: &dyn Target, clones: &Clones<'ir>) -> Result<()> {
    let module = editor.module();
    let is_exported = |it: Function<'ir>| !it.is_local();
    let originals = clones.pairs().iter().map(|&(original, _)| original).filter(|it| !it.is_erased());
    let mut listed: Vec<_> = originals.filter(|&it| !target.is_kernel(it) && is_exported(it)).collect();
    if listed.is_empty() {
        return Ok(());
    }
    let is_idle = |it: Function<'ir>| clones.of(it).is_none() && original_of(module, it).is_none();
    listed.extend(module.definitions().filter(|&it| target.is_kernel(it) && is_idle(it)));
    Ok(editor
        .add_named_metadata(OFFSET_RECORD, module.node(listed.into_iter().map(|it| Metadata::Value(it.into())))?)?)
}

/// A kernel that was not there when a function was zeroed would get no twin, or one that calls the zeroed function.
pub(super) fn check_earlier_runs<'ir>(m: &ModuleCx<'ir>, target: &dyn Target, graph: &CallGraph<'ir>) -> Result<()> {
    let module = m.module();
    let mut recorded = Vec::new();
    for entry in module.named_metadata(OFFSET_RECORD).into_iter().flatten().flat_map(|run| run.operands()) {
        if let Metadata::Value(value) = entry {
            recorded.extend(value.as_function().filter(|it| !it.is_declaration()));
        }
    }
    let pairs: Vec<_> = module.definitions().filter_map(|it| Some((original_of(module, it)?, it))).collect();
    let zeroed = recorded.iter().copied().filter(|&it| !target.is_kernel(it)).chain(pairs.iter().map(|pair| pair.0));
    let callers = graph.leading_to(zeroed);
    let recorded: FxHashSet<_> = recorded.into_iter().collect();
    let paired: FxHashSet<_> = pairs.into_iter().flat_map(|(original, clone)| [original, clone]).collect();
    for &kernel in callers.functions().iter().filter(|&&it| target.is_kernel(it)) {
        let is_new = !recorded.contains(&kernel) && !paired.contains(&kernel);
        let Some(zeroed) = callers.origin(kernel).filter(|_| is_new) else { continue };
        let message = format!(
            "kernel `{}` reaches `{}`, whose global offset an earlier run of `globaloffset` has set to zero",
            kernel.name(),
            zeroed.name()
        );
        let problem = Diagnostic::warning(message).at(kernel).help("link the modules first, and lower them together");
        // A helper's shape alone is good evidence, but no proof.
        if recorded.contains(&zeroed) || target.is_kernel(zeroed) {
            return Err(Error::from(problem));
        }
        m.report(problem);
    }
    Ok(())
}
