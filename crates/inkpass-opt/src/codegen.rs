//! From IR to PTX or an object, for the processor that the user or the kernels name.

use inkpass::inkwell::context::Context;
use inkpass::inkwell::module::Module;
use inkpass::inkwell::targets::TargetMachine;
use inkpass::internal::llvm::modules;
use inkpass::internal::llvm::target::{self, Machine};
use inkpass::internal::{from_message, nearest};
use inkpass::ir::{self, Function};
use inkpass::{Diagnostic, Error, ErrorKind, Result};

use crate::flags::{FileType, Flags};
use crate::plan::Plan;
use crate::usage;

fn mismatch(message: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Target, message)
}

/// `-mcpu` and `-mattr` as LLVM takes them: `native` looked up, and each feature with its sign.
pub(crate) fn requested(flags: &Flags) -> (String, String) {
    let (cpu, own_features) = match flags.mcpu.as_deref().unwrap_or_default() {
        "native" => {
            (TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string())
        }
        named => (named.to_owned(), String::new()),
    };
    let features = [&own_features].into_iter().chain(&flags.mattr).flat_map(|list| list.split(','));
    let signed = |name: &str| if name.starts_with(['+', '-']) { name.to_owned() } else { format!("+{name}") };
    (cpu, features.filter(|name| !name.is_empty()).map(signed).collect::<Vec<_>>().join(","))
}

/// Left to the reader, a bad `-data-layout` would be blamed on each input.
pub(crate) fn check_layout(layout: &str) -> Result<()> {
    if layout.is_empty() {
        return Ok(());
    }
    let context = Context::create();
    let (parsed, _) = modules::parse(&context, b"", b"", ("", layout));
    parsed.map(drop).map_err(|refusal| usage(format!("`-data-layout={layout}` is no data layout: {}", refusal.text)))
}

/// LLVM only warns of a processor that it does not know, and builds for its oldest.
pub(crate) fn check_cpu(triple: &str, cpu: &str, origin: &str) -> Result<()> {
    let known = target::cpus(triple);
    if known.is_empty() || known.iter().any(|name| name == cpu) {
        return Ok(());
    }
    let owner = target::built_in_triples().into_iter().find(|other| target::cpus(other).iter().any(|name| name == cpu));
    let error = mismatch(match owner.as_deref().and_then(target::architecture) {
        Some(other) => format!("{origin} is a processor of {other}, and the module is for `{triple}`"),
        None => format!("{origin} is no processor of `{triple}`"),
    });
    Err(error.help(match nearest(cpu, known.iter().map(String::as_str)) {
        Some(name) if owner.is_none() => format!("did you mean `-mcpu={name}`?"),
        _ => format!("give `-mcpu` one of {}; or compile the source for the other target", known.join(", ")),
    }))
}

/// The value of the attribute `key` that all `kernels` have, or that all lack.
fn agreed(kernels: &[Function<'_>], key: &str) -> Result<Option<String>> {
    let mut values =
        kernels.iter().map(|kernel| (kernel, kernel.attributes().string(key).filter(|value| !value.is_empty())));
    let Some((first, value)) = values.next() else { return Ok(None) };
    let Some((second, other)) = values.find(|(_, other)| *other != value) else { return Ok(value) };
    let show = |value: Option<String>| value.map_or("none".to_owned(), |value| format!("`{value}`"));
    let (first, second) = (first.name(), second.name());
    Err(mismatch(format!(
        "the kernels disagree on \"{key}\": `{first}` has {} and `{second}` {}",
        show(value),
        show(other)
    ))
    .help("choose with `-mcpu` and `-mattr`"))
}

/// The processor and its features.
fn choose(plan: &Plan, module: ir::Module<'_>) -> Result<(String, String)> {
    let (triple, given_features) = (module.triple(), Some(&plan.run_options.features).filter(|it| !it.is_empty()));
    // A CPU's back end follows each function's own attributes, and its default is sound.
    let Some(gpu) = plan.targets.find(&triple) else {
        return Ok((plan.run_options.cpu.clone(), plan.run_options.features.clone()));
    };
    let mut kernels: Vec<_> = module.definitions().filter(|&function| gpu.is_kernel(function)).collect();
    if kernels.is_empty() {
        kernels.extend(module.definitions());
    }
    let own_cpu = agreed(&kernels, "target-cpu");
    let (cpu, features) = match Some(&plan.run_options.cpu).filter(|cpu| !cpu.is_empty()) {
        // Features that came with another processor would bring that one back.
        Some(cpu) if own_cpu.clone().ok().flatten().as_ref() != Some(cpu) => (cpu.clone(), None),
        Some(cpu) => (cpu.clone(), agreed(&kernels, "target-features").unwrap_or_default()),
        None => {
            let missing = || {
                mismatch("the kernels name no processor to compile for")
                    .help("give `-mcpu`, as in `-mcpu=sm_80` or `-mcpu=gfx90a`")
            };
            let cpu = own_cpu?.ok_or_else(missing)?;
            check_cpu(&triple, &cpu, &format!("the kernels' `{cpu}`"))?;
            (cpu, if given_features.is_some() { None } else { agreed(&kernels, "target-features")? })
        }
    };
    // AMDGPU compiles each function for its own processor, whatever the object's header says.
    if target::architecture(&triple).as_deref() == Some("amdgcn") {
        let foreign = |function: Function<'_>| {
            Some((
                function.name(),
                function.attributes().string("target-cpu").filter(|own| *own != cpu && !own.is_empty())?,
            ))
        };
        if let Some((name, own)) = module.definitions().find_map(foreign) {
            return Err(mismatch(format!("`{name}` was compiled for `{own}`, and the output would be for `{cpu}`"))
                .help(format!("give `-mcpu={own}`, or compile the source for `{cpu}`")));
        }
    }
    Ok((cpu, given_features.cloned().or(features).unwrap_or_default()))
}

/// The code, and all that the back end said.
pub(crate) fn compile(plan: &Plan, module: &Module<'_>, kind: FileType) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let triple = ir::Module::view(module, |module| module.triple());
    if triple.is_empty() {
        return Err(mismatch("the module has no target triple to compile for").help("give `-mtriple`"));
    }
    inkpass::codegen::check_back_end(&triple)?;
    let lacking = || mismatch(format!("this build has no back end for `{triple}`"));
    if kind == FileType::Obj && target::architecture(&triple).is_some_and(|name| name.starts_with("nvptx")) {
        return Err(mismatch(format!("LLVM writes no objects for `{triple}`, only PTX"))
            .help("give `-filetype=asm`, and assemble the output with `ptxas`"));
    }
    let (cpu, features) = ir::Module::view(module, |module| choose(plan, module))?;
    let level = plan.flags.level.as_ref().and_then(|level| level.parse().ok()).unwrap_or(2);
    // Never freed, like the module.
    let machine = std::mem::ManuallyDrop::new(Machine::new(&triple, &cpu, &features, level).ok_or_else(lacking)?);
    let (code, messages) = machine.emit(module, kind == FileType::Obj);
    let said = Error::check(messages.into_iter().map(from_message).collect())?;
    let refused = |_| {
        mismatch(format!("the back end for `{triple}` cannot write that type of file")).help("give `-filetype=asm`")
    };
    Ok((code.map_err(refused)?, said))
}
