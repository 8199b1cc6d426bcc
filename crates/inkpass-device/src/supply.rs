//! Brings in what a module calls: from the user's libraries, then our builtins, then the vendor's libraries.

use std::sync::Arc;

use inkpass::inkwell::module::Module;
use inkpass::{
    ChangesBehaviour, Diagnostic, Error, ErrorKind, Library, Linker, ModuleCx, Pipeline, Result, Source, Step, ir,
};
use rustc_hash::FxHashSet;
use tracing::debug;

use crate::builtins::{self, DefineBuiltins, Overloads};
use crate::gpu::Vendor;
use crate::passes::{is_kernel, is_opencl};

const NVIDIA_ROUTINES: [(&str, &[u8]); 3] = [
    ("inkpass's routines", include_bytes!(concat!(env!("OUT_DIR"), "/nvptx.bc"))),
    ("inkpass's images", include_bytes!(concat!(env!("OUT_DIR"), "/nvptx-images.bc"))),
    ("inkpass's math", include_bytes!(concat!(env!("OUT_DIR"), "/nvptx-math.bc"))),
];
const AMD_ROUTINES: [(&str, &[u8]); 1] =
    [("inkpass's routines", include_bytes!(concat!(env!("OUT_DIR"), "/amdgpu.bc")))];

/// The passes that lower calls where they stand, as they need the calls' own arguments.
const AT_CALL_SITES: [&str; 2] = ["gpu-atomics", "gpu-printf"];

/// Does what a step needs done, and keeps what it says.
pub(crate) trait Runner<'c> {
    fn run(&mut self, module: &mut Module<'c>, pipeline: &Pipeline) -> Result<()>;
    fn report(&mut self, diagnostics: Vec<Diagnostic>);
}

/// The functions that the module calls and does not define, other than those that lowering takes care of.
pub(crate) fn wanted(module: &Module<'_>) -> FxHashSet<Vec<u8>> {
    ir::Module::view(module, |module| {
        let used = module.functions().filter(|it| it.is_declaration() && it.is_used() && !it.is_intrinsic());
        used.map(|it| it.name_bytes()).filter(|name| !inkpass_gpu::is_work_item_builtin(name)).collect()
    })
}

/// Adds our routines and the vendor's `libraries` to `linker`, and defines all that they and our builtins can.
pub(crate) fn builtins<'c>(
    module: &mut Module<'c>,
    linker: &mut Linker<'c>,
    vendor: Vendor,
    libraries: &[std::path::PathBuf],
    registry: &inkpass::Registry,
    runner: &mut impl Runner<'c>,
) -> Result<()> {
    let from_user: FxHashSet<_> = linker.definitions().map(|(symbol, _)| symbol.to_vec()).collect();
    let routines: &[_] = if vendor == Vendor::Nvidia { &NVIDIA_ROUTINES } else { &AMD_ROUTINES };
    // Only a function that is ready for any mode can be inlined into a caller that flushes denormals.
    let library = |source| Library::builtins(&source, module.get_context(), &[("denormal-fp-math", "dynamic,dynamic")]);
    for &(name, bitcode) in routines {
        linker.add(library(Source::bytes(name, bitcode))?)?;
    }
    for path in libraries {
        let is_ours =
            move |symbol: &[u8]| inkpass_gpu::is_work_item_builtin(symbol) || builtins::is_ours(symbol, vendor);
        linker.add(library(Source::file(path))?.without(is_ours))?;
    }
    let overloads = Arc::new(Overloads::new(linker.definitions().map(|(symbol, _)| symbol)));
    let from_builtins: Arc<FxHashSet<_>> = Arc::new(
        linker.definitions().filter(|(symbol, _)| !from_user.contains(*symbol)).map(|it| it.0.to_vec()).collect(),
    );

    let names = from_builtins.clone();
    let rename = ChangesBehaviour(move |m: &mut ModuleCx<'_>| rename_namesakes(m, &names));
    let keep_apart = Step::module_pass("gpu-own-names", rename);
    runner.run(module, &registry.build([keep_apart])?)?;
    let define = Step::module_pass("gpu-builtins", DefineBuiltins { vendor, overloads });
    let round = registry.build(AT_CALL_SITES.map(Step::named).into_iter().chain([define]))?;
    // What comes in may call more of our builtins, and those more of the libraries.
    let mut asked = FxHashSet::default();
    while wanted(module).into_iter().filter(|name| asked.insert(name.clone())).count() > 0 {
        debug!(asked = asked.len(), "supplying builtins");
        runner.run(module, &round)?;
        asked.extend(wanted(module));
        runner.report(linker.link(module)?);
    }
    ir::Module::view(module, |module| check_call_types(module, &from_builtins))
}

/// C++ may have a `clamp(float, float, float)` of its own, which is not the one that builtins mean.
fn rename_namesakes(m: &mut ModuleCx<'_>, builtins: &FxHashSet<Vec<u8>>) -> Result<()> {
    let module = m.module();
    if is_opencl(module) {
        return Ok(());
    }
    for function in module.definitions().filter(|&it| !is_kernel(it)) {
        let name = function.name_bytes();
        if name.starts_with(b"_Z") && builtins.contains(&name) {
            m.edit().rename(function, module.free_name([&name[..], b".own"].concat()))?;
        }
    }
    Ok(())
}

/// A call of `function` with another type, and what to say of it. LLVM takes that as valid, and compiles it to nonsense.
fn mistyped_call(function: ir::Function<'_>) -> Option<(ir::Call<'_>, String)> {
    let call = function.call_sites().find(|call| call.signature() != function.signature())?;
    let (name, called, defined) = (ir::demangle(&function.name()), call.signature(), function.signature());
    Some((call, format!("`{name}` is called as `{called}`, but its type is `{defined}`")))
}

fn check_call_types(module: ir::Module<'_>, builtins: &FxHashSet<Vec<u8>>) -> Result<()> {
    match module.definitions().filter(|it| builtins.contains(&it.name_bytes())).find_map(mistyped_call) {
        Some((call, message)) => Err(Error::of_kind(ErrorKind::Input, format!("the builtin {message}")).at(call)),
        None => Ok(()),
    }
}

/// Among the user's own functions two files may disagree. Such a call may never run, so it is no error.
pub(crate) fn mistyped_calls(module: ir::Module<'_>) -> Vec<Diagnostic> {
    module
        .definitions()
        .filter_map(mistyped_call)
        .map(|(call, message)| Diagnostic::warning(message).at(call))
        .collect()
}
