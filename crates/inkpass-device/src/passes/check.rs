//! `gpu-check`: whatever a driver could not resolve is an error now, with a place in the source.

use inkpass::analysis::{CallGraph, Reached};
use inkpass::ir::{Function, Global, Instruction, Module, demangle};
use inkpass::{Error, ErrorKind, ModuleCx, ModulePass, Result};

use super::common::{KERNEL_CONVENTIONS, is_kernel, is_opencl, vendor_of};
use crate::address_spaces::SHARED;
use crate::builtins::signature::base_name;
use crate::gpu::Vendor;

const FROM_CUDA: [&str; 4] = ["vprintf", "__assertfail", "malloc", "free"];
/// How many callers to look through for a source line, where a builtin calls what is missing.
const MOST_CALLERS: usize = 8;

pub(crate) struct Check {
    /// What is wrong with the libraries, each with its cure.
    pub(crate) lacking: Vec<String>,
}

impl ModulePass for Check {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let (module, vendor) = (m.module(), vendor_of(m.module())?);
        let missing: Vec<_> =
            module.globals().filter(|&it| it.is_declaration() && it.is_used() && !is_supplied(it, vendor)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        // A twin reaches what its kernel does, and the user wrote only the kernel.
        let kernels =
            module.definitions().filter(|&it| is_kernel(it) && inkpass_gpu::original_of(module, it).is_none());
        let reached = CallGraph::with_entry_conventions(module, &KERNEL_CONVENTIONS).reached_from(kernels);
        let mut places: Vec<_> =
            missing.iter().map(|&symbol| (demangle(&symbol.name()), place(symbol, &reached))).collect();
        places.sort_by(|one, other| one.0.cmp(&other.0));
        let mut error = Error::of_kind(
            ErrorKind::Unresolved,
            match &places[..] {
                [(name, _)] => format!("nothing defines `{name}`"),
                _ => format!("nothing defines {} of the functions and variables that the kernels use", places.len()),
            },
        );
        if let [(_, Some(place))] = places[..] {
            error = error.at(place);
        }
        let lines: Vec<_> = places.iter().map(|(name, place)| describe(name, *place, &reached)).collect();
        error.diagnostic_mut().detail = Some(lines.join("\n"));
        let mut cures = self.lacking.clone();
        for cure in missing.iter().filter_map(|&symbol| self.cure(module, symbol, vendor)) {
            if !cures.iter().any(|said| said == cure) {
                cures.push(cure.to_owned());
            }
        }
        Err(cures.into_iter().fold(error, Error::help))
    }

    fn is_required(&self) -> bool {
        true
    }
}

/// Whether the back end or the driver takes care of a declaration.
pub(crate) fn is_supplied(declared: Global<'_>, vendor: Vendor) -> bool {
    let Some(function) = declared.as_function() else { return declared.ty().address_space() == Some(SHARED) };
    let name = function.name();
    match vendor {
        Vendor::Nvidia => {
            FROM_CUDA.contains(&name.as_str()) || (function.is_known_intrinsic() && !name.starts_with("llvm.amdgcn."))
        }
        Vendor::Amd => function.is_known_intrinsic() && !name.starts_with("llvm.nvvm."),
    }
}

/// An instruction that a kernel reaches and that uses `symbol`; or, if that has no source line, a call that leads to it.
fn place<'ir>(symbol: Global<'ir>, reached: &Reached<'ir>) -> Option<Instruction<'ir>> {
    let has_line = |it: &Instruction<'ir>| it.location().is_some_and(|at| at.line != 0);
    let best =
        |all: Vec<Instruction<'ir>>| all.into_iter().max_by_key(|it| (reached.contains(it.function()), has_line(it)));
    let first = best(symbol.users_through_constants().collect())?;
    let callers =
        std::iter::successors(Some(first), |it| best(it.function().call_sites().map(Instruction::from).collect()));
    Some(callers.take(MOST_CALLERS).find(has_line).unwrap_or(first))
}

fn describe<'ir>(name: &str, place: Option<Instruction<'ir>>, reached: &Reached<'ir>) -> String {
    let kernel: Option<Function<'ir>> = place.and_then(|it| reached.origin(it.function()));
    let by = kernel.map(|it| {
        format!(", which kernel `{}` reaches", demangle(&it.name()).trim_start_matches("typeinfo name for "))
    });
    let at = place.and_then(Instruction::location).map(|at| format!(" at {at}"));
    format!("`{name}`{}{}", by.unwrap_or_default(), at.unwrap_or_default())
}

impl Check {
    fn cure(&self, module: Module<'_>, symbol: Global<'_>, vendor: Vendor) -> Option<&'static str> {
        let text = symbol.name();
        let name = base_name(text.as_bytes()).unwrap_or(&text);
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_opencl = is_opencl(module);
        let is_builtin = name.starts_with("__") || (name != text && is_opencl);
        Some(match vendor {
            _ if name == "get_work_dim" || name.ends_with("WorkDim") => {
                "NVIDIA's hardware does not know the number of dimensions; give `--work-dim=N`"
            }
            Vendor::Amd if starts(&["__nv_", "llvm.nvvm."]) => "that is NVIDIA's; compile the source for AMD",
            Vendor::Nvidia if starts(&["__ocml_", "__ockl_", "llvm.amdgcn."]) => {
                "that is AMD's; compile the source for NVIDIA"
            }
            // A library that is absent may well have it.
            _ if is_builtin && !self.lacking.is_empty() => return None,
            Vendor::Nvidia if is_builtin => {
                "no such builtin is in inkpass, libclc or libdevice; define it, in the source or with `--link`"
            }
            Vendor::Amd if is_builtin => {
                "no such builtin is in inkpass or ROCm's libraries; define it, in the source or with `--link`"
            }
            _ if is_opencl && symbol.as_function().is_some() => {
                "name the module that defines it with `--link`; or, if the source has it as `inline`, which \
                 defines nothing at `-O0`, make it `static` or compile with `-fgnu89-inline`"
            }
            _ => "name the module that defines it with `--link`",
        })
    }
}
