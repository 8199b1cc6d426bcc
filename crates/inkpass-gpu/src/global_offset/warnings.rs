//! Reads that the pass cannot see.

use inkpass::ir::Function;
use inkpass::{Diagnostic, ModuleCx};

use crate::builtins::{self, Quantity};
use crate::reach::Reach;
use crate::target::Target;

/// A global id includes the offset.
pub(super) fn hidden_reads(m: &ModuleCx<'_>) {
    let declared = builtins::spellings(Quantity::GlobalId).filter_map(|(name, _)| m.module().function(name));
    for builtin in declared.filter(|builtin| builtin.is_declaration() && builtin.is_used()) {
        let warning =
            Diagnostic::warning(format!("`{}` is not defined, and hides a read of the global offset", builtin.name()));
        m.report(
            builtin
                .call_sites()
                .next_back()
                .into_iter()
                .fold(warning, Diagnostic::at)
                .help("run `lower-work-items` first"),
        );
    }
}

/// A function in another module may read the offset.
pub(super) fn unlinked_functions<'ir>(m: &ModuleCx<'ir>, target: &dyn Target, reach: &Reach<'_, 'ir>) {
    let module = m.module();
    let is_opencl = module.named_metadata("opencl.ocl.version").is_some();
    let is_unlinked = |function: &Function<'ir>| {
        function.is_declaration()
            && function.is_used()
            && !function.is_intrinsic()
            && !is_builtin(&function.name(), is_opencl)
    };
    // Reads and hidden reads are dealt with elsewhere, in any language.
    let known: Vec<_> =
        [Quantity::GlobalId, Quantity::GlobalOffset].into_iter().flat_map(builtins::spellings).map(|it| it.0).collect();
    let unlinked: Vec<_> = module.functions().filter(is_unlinked).filter(|it| !known.contains(&it.name())).collect();
    if unlinked.is_empty() {
        return;
    }
    let reached = reach.reached_from(module.definitions().filter(|&function| target.is_kernel(function)));
    for function in unlinked.into_iter().filter(|function| reached.contains(function)) {
        let message = format!(
            "a kernel reaches `{}`, which is only declared: if it reads the offset, that is missed",
            function.name()
        );
        let call = function.call_sites().rfind(|call| reached.contains(&call.function()));
        let help = "link the device program first, with `--link` or `llvm-link`";
        m.report(call.into_iter().fold(Diagnostic::warning(message), Diagnostic::at).help(help));
    }
}

fn is_builtin(name: &str, is_opencl: bool) -> bool {
    match name.strip_prefix("_Z") {
        Some(mangled) => is_opencl || mangled.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("__"),
        None => name.starts_with("__") || matches!(name, "printf" | "vprintf"),
    }
}
