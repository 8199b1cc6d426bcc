//! Reads that the pass cannot see.

use inkpass::analysis::CallGraph;
use inkpass::ir::Function;
use inkpass::{Diagnostic, ModuleCx};

use crate::builtins::{self, Quantity};
use crate::target::Target;

/// clang puts the body of an OpenCL kernel under this prefix, for other kernels to call.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// A global id includes the offset.
pub(super) fn hidden_reads(m: &ModuleCx<'_>) {
    let variable = builtins::variable_name("GlobalInvocationId");
    let names = builtins::spellings(Quantity::GlobalId).map(|(name, _)| -> &str { name }).chain([variable.as_str()]);
    for builtin in names.filter_map(|name| m.module().global(name)).filter(|it| it.is_declaration() && it.is_used()) {
        let mut warning =
            Diagnostic::warning(format!("`{}` is not defined, and hides a read of the global offset", builtin.name()));
        if let Some(user) = builtin.users().next() {
            warning = warning.at(user);
        }
        m.report(warning.help("run `lower-work-items` first"));
    }
}

/// A function in another module may read the offset.
pub(super) fn unlinked_functions<'ir>(m: &ModuleCx<'ir>, target: &dyn Target, graph: &CallGraph<'ir>) {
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
    let unlinked: Vec<_> =
        module.functions().filter(is_unlinked).filter(|it| !known.contains(&it.name().as_str())).collect();
    if unlinked.is_empty() {
        return;
    }
    let reached = graph.reached_from(module.definitions().filter(|&function| target.is_kernel(function)));
    for function in unlinked.into_iter().filter(|&function| reached.contains(function)) {
        let message = format!(
            "a kernel reaches `{}`, which is only declared: if it reads the offset, that is missed",
            function.name()
        );
        let call = function.call_sites().rfind(|call| reached.contains(call.function()));
        let help = "link the device program first, with `--link` or `llvm-link`";
        let warning = Diagnostic::warning(message).help(help);
        m.report(match call {
            Some(call) => warning.at(call),
            None => warning,
        });
    }
}

fn is_builtin(name: &str, is_opencl: bool) -> bool {
    match name.strip_prefix("_Z") {
        _ if name.contains(KERNEL_BODY) => false,
        Some(mangled) => is_opencl || mangled.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("__"),
        None => name.starts_with("__") || matches!(name, "printf" | "vprintf"),
    }
}
