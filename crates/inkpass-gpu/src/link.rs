//! Linking that does not lose the global offset.

use inkpass::inkwell::module::Module;
use inkpass::{Diagnostic, Library, Linker, Pipeline, Result};

use crate::builtins::is_work_item_builtin;
use crate::global_offset::TWIN_SUFFIX;

/// A linker with `libraries` in it, for a module that `gpu-lower` is yet to run on.
///
/// It takes no [work-item builtin](is_work_item_builtin) from them. If one was lowered by itself, each function
/// comes with its clone, by which `globaloffset` knows that.
pub fn linker<'c>(libraries: impl IntoIterator<Item = Module<'c>>) -> Result<Linker<'c>> {
    linker_for(libraries, true, true)
}

/// [`inkpass::link`], with the care of [`linker`] as far as `pipeline`, which runs next, holds the passes that need it.
pub fn link_for<'c>(
    pipeline: &Pipeline,
    module: &mut Module<'c>,
    libraries: impl IntoIterator<Item = Module<'c>>,
) -> Result<Vec<Diagnostic>> {
    let mut linker = linker_for(libraries, pipeline.holds("lower-work-items"), pipeline.holds("globaloffset"))?;
    linker.refuse_duplicates(module)?;
    let warnings = linker.link(module)?;
    linker.finish(module);
    Ok(warnings)
}

fn linker_for<'c>(
    libraries: impl IntoIterator<Item = Module<'c>>,
    lowers_builtins: bool,
    clones: bool,
) -> Result<Linker<'c>> {
    let mut linker = Linker::new();
    if clones {
        linker.bring_along(|name| Some([name, TWIN_SUFFIX.as_bytes()].concat()));
    }
    for library in libraries {
        linker.add(Library::new(library).without(move |name| lowers_builtins && is_work_item_builtin(name)))?;
    }
    Ok(linker)
}
