//! `gpu-builtins`: defines the builtins that no library has, or that the vendor's library has wrong.
//!
//! Each family plans from a declaration alone, and only then builds. A declaration that none can plan for is left
//! for a library, or for `gpu-check` to name.

mod body;
mod collectives;
mod forward;
mod half;
mod integer;
mod overloads;
mod pointers;
mod relational;
mod request;
mod saturate;
pub(crate) mod signature;
mod spirv;

use std::sync::Arc;

use inkpass::edit::{Editor, Terminator};
use inkpass::ir::{Function, Module, Slot, TypeKind};
use inkpass::{ModuleCx, ModulePass, Result};
use tracing::debug;

use self::body::Body;
pub(crate) use self::overloads::Overloads;
use self::request::{Recipe, Request};
use crate::gpu::Vendor;

pub(crate) struct DefineBuiltins {
    pub(crate) vendor: Vendor,
    pub(crate) overloads: Arc<Overloads>,
}

/// Whether a vendor's definition of `symbol` must give way to ours.
pub(crate) fn is_ours(symbol: &[u8], vendor: Vendor) -> bool {
    let Some(name) = signature::base_name(symbol) else { return false };
    // libclc's use intrinsics that NVIDIA's back end cannot compile.
    (vendor == Vendor::Nvidia && forward::approximation(name).is_some())
        || name.starts_with("atomic_")
        || name.starts_with("atom_")
        // One implementation serves both vendors, and is tested with a short last sub-group.
        || name.starts_with("sub_group_")
        || name.starts_with("work_group_")
        || name.starts_with("async_work_group_")
        || name == "wait_group_events"
        || integer::is_mended(name, symbol)
        || saturate::is_from_float(name, symbol)
        || (vendor == Vendor::Nvidia && half::directed_store(name).is_some())
}

impl ModulePass for DefineBuiltins {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let module = m.module();
        for function in module.functions().filter(|it| it.is_declaration() && it.is_used() && !it.is_intrinsic()) {
            let symbol = function.name();
            if self.overloads.defines(&symbol) || inkpass_gpu::is_work_item_builtin(symbol.as_bytes()) {
                continue;
            }
            let recipe = self.request(module, function).and_then(|request| plan(&request));
            debug!(symbol, is_supplied = recipe.is_some(), "no library has this function");
            if let Some(recipe) = recipe {
                self.define(m.edit(), function, &recipe).map_err(|mut error| {
                    let message = &mut error.diagnostic_mut().message;
                    *message = format!(
                        "cannot supply `{}` as a `{}`: {message}",
                        inkpass::ir::demangle(&symbol),
                        function.signature()
                    );
                    error
                })?;
                m.count("builtins defined", 1);
            }
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }

    fn changes_behaviour(&self) -> bool {
        true
    }
}

fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let families = [collectives::plan, pointers::plan, relational::plan, spirv::plan, forward::plan];
    families.into_iter().find_map(|plan| plan(request))
}

impl DefineBuiltins {
    fn request<'ir>(&self, module: Module<'ir>, function: Function<'ir>) -> Option<Request<'_, 'ir>> {
        let (symbol, types) = (function.name(), function.signature().members());
        let (name, mut parameters) = match signature::base_name(symbol.as_bytes()) {
            Some(name) => (name.to_owned(), signature::parameters(&symbol)?),
            None => forward::from_c(module, &symbol, &types)?,
        };
        if parameters.len() != types.len() || !parameters.iter().zip(&types).all(|(it, &ty)| it.fits(module, ty)) {
            return None;
        }
        // A symbol may leave out an address space that the IR has.
        for (parameter, ty) in parameters.iter_mut().zip(types).filter(|(it, _)| it.pointer.is_some()) {
            parameter.pointer = ty.address_space();
        }
        let (vendor, overloads) = (self.vendor, &*self.overloads);
        Some(Request { module, vendor, overloads, name, parameters, result: function.signature().result()? })
    }

    fn define<'ir>(&self, editor: &mut Editor<'ir>, function: Function<'ir>, recipe: &Recipe<'ir>) -> Result<()> {
        let module = editor.module();
        // A declaration's debug information does not fit a definition.
        editor.set_metadata(function, "dbg", None)?;
        for name in ["noinline", "optnone"] {
            editor.remove_attribute(function.attributes(), Slot::Function, name)?;
        }
        for name in ["alwaysinline", "convergent", "nounwind"] {
            editor.add_attribute(function.attributes(), Slot::Function, module.attribute(name)?)?;
        }
        let block = editor.add_block(function, "")?;
        let arguments: Vec<_> = function.parameters().collect();
        let result = recipe(&mut Body { at: editor.at_end(block)?, overloads: &self.overloads }, &arguments)?;
        let is_void = function.signature().result().is_some_and(|ty| ty.kind() == TypeKind::Void);
        editor.set_terminator(block, Terminator::Return((!is_void).then_some(result)))?;
        Ok(())
    }
}
