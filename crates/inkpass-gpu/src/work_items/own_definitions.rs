//! Builtins that the input defines itself, most often because a vendor's library was linked in too early.

use inkpass::analysis::CallGraph;
use inkpass::edit::Editor;
use inkpass::{Diagnostic, ModuleCx, Result};

use crate::builtins::{self, OFFSET_READ, QUERIES};
use crate::global_offset::{clone_of, pointer_intrinsics};
use crate::target::Target;

/// A global id or offset that reaches no read of the offset gives its callers no twin.
pub(super) fn warn_of_lost_offsets(m: &ModuleCx<'_>, target: &dyn Target) {
    let module = m.module();
    let help = "link the library with `--link` in the run that lowers, or write `lower-work-items<override>`";
    for (_, _, spirv) in QUERIES.into_iter().filter(|row| row.0.includes_offset()) {
        if let Some(variable) = module.global(builtins::variable_name(spirv)).filter(|it| !it.is_declaration()) {
            let message = format!("the module defines `{}`, which therefore has no global offset", variable.name());
            m.report(Diagnostic::warning(message).help("declare it, or call the function of that name"));
        }
    }
    let all = builtins::functions().iter().filter(|(_, builtin)| builtin.includes_offset());
    let (declared, defined): (Vec<_>, Vec<_>) =
        all.filter_map(|(name, _)| module.function(name)).partition(|function| function.is_declaration());
    if defined.is_empty() {
        return;
    }
    let reads = declared.into_iter().chain(pointer_intrinsics(target).filter_map(|name| module.function(name)));
    let readers = CallGraph::with_entry_conventions(module, target.kernel_conventions()).leading_to(reads);
    for builtin in defined.into_iter().filter(|&it| !readers.contains(it) && clone_of(module, it).is_none()) {
        let message = format!(
            "the module defines `{}` with no read of the global offset, so its callers get no twin",
            builtin.name()
        );
        m.report(Diagnostic::warning(message).at(builtin).help(help));
    }
}

/// Lowered calls read the offset through one builtin, which must be undefined for `globaloffset` to see them.
pub(super) fn free_the_offset_read(editor: &mut Editor<'_>) -> Result<()> {
    let module = editor.module();
    let Some(own) = module.function(OFFSET_READ).filter(|it| !it.is_declaration()) else { return Ok(()) };
    editor.rename(own, crate::symbols::free_name(module, format!("{OFFSET_READ}_overridden").into_bytes()))?;
    let read = builtins::declare_query(editor, OFFSET_READ, own.signature())?;
    for call in own.call_sites() {
        editor.redirect_call(call, read, &[])?;
    }
    Ok(())
}
