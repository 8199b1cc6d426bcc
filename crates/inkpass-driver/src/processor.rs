//! Chooses the processor to generate code for: the one that the user or the kernels name.

use inkpass::ir::{Function, Module};
use inkpass::{Error, ErrorKind, Result, RunOptions, codegen};
use tracing::debug;

use crate::console::{Console, Setting};
use crate::recipe::Recipe;

fn mismatch(message: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Target, message)
}

/// The module's triple, if this build can compile for it.
pub(crate) fn triple(module: Module<'_>, console: &dyn Console) -> Result<String> {
    let triple = module.triple();
    if triple.is_empty() {
        let help = format!("give `{}`", console.name_of(Setting::Triple));
        return Err(mismatch("the module has no target triple to compile for").help(help));
    }
    codegen::check_back_end(&triple)?;
    Ok(triple)
}

/// The processor and its features.
pub(crate) fn choose(module: Module<'_>, recipe: &Recipe, console: &dyn Console) -> Result<(String, String)> {
    let RunOptions { cpu: given_cpu, features: given_features, .. } = &recipe.run_options;
    let (triple, cpu_setting) = (module.triple(), console.name_of(Setting::Cpu));
    // A CPU's back end follows each function's own attributes, and its default is sound.
    let Some(gpu) = recipe.targets.find(&triple) else { return Ok((given_cpu.clone(), given_features.clone())) };
    let mut kernels: Vec<_> = module.definitions().filter(|&function| gpu.is_kernel(function)).collect();
    if kernels.is_empty() {
        kernels.extend(module.definitions());
    }
    let own_cpu = agreed(&kernels, "target-cpu", console);
    let cpu = if given_cpu.is_empty() {
        let Some(cpu) = own_cpu.clone()? else {
            return Err(mismatch("the kernels name no processor to compile for")
                .help(format!("give `{cpu_setting}`, as in `{cpu_setting}=sm_80` or `{cpu_setting}=gfx90a`")));
        };
        codegen::check_cpu(&triple, &cpu, None)
            .map_err(|error| error.help(format!("the kernels name it; `{cpu_setting}` overrides them")))?;
        cpu
    } else {
        given_cpu.clone()
    };
    let features = if !given_features.is_empty() {
        Some(given_features.clone())
    } else if given_cpu.is_empty() {
        agreed(&kernels, "target-features", console)?
    } else if own_cpu.is_ok_and(|own| own.as_ref() == Some(&cpu)) {
        agreed(&kernels, "target-features", console).unwrap_or_default()
    } else {
        debug!(cpu, "the kernels' features are dropped, as they would bring another processor back");
        None
    };
    // AMDGPU compiles each function for its own processor, whatever the object's header says.
    if codegen::architecture(&triple).as_deref() == Some("amdgcn") {
        for function in module.definitions() {
            let Some(own) = attribute(function, "target-cpu").filter(|own| *own != cpu) else { continue };
            let name = function.name();
            return Err(mismatch(format!("`{name}` was compiled for `{own}`, and the output would be for `{cpu}`"))
                .help(format!("give `{cpu_setting}={own}`, or compile the source for `{cpu}`")));
        }
    }
    Ok((cpu, features.unwrap_or_default()))
}

fn attribute(function: Function<'_>, key: &str) -> Option<String> {
    function.attributes().string(key).filter(|value| !value.is_empty())
}

/// The value of the attribute `key` that all `kernels` have, or that all lack.
fn agreed(kernels: &[Function<'_>], key: &str, console: &dyn Console) -> Result<Option<String>> {
    let Some(&first) = kernels.first() else { return Ok(None) };
    let value = attribute(first, key);
    let Some(&second) = kernels.iter().find(|&&kernel| attribute(kernel, key) != value) else { return Ok(value) };
    let [one, other] = [first, second].map(|it| attribute(it, key).map_or("none".to_owned(), |it| format!("`{it}`")));
    let (first, second) = (first.name(), second.name());
    let [cpu, features] = [Setting::Cpu, Setting::Features].map(|setting| console.name_of(setting));
    Err(mismatch(format!("the kernels disagree on \"{key}\": `{first}` has {one} and `{second}` {other}"))
        .help(format!("choose with `{cpu}` and `{features}`")))
}
