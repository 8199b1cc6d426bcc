//! `gpu-retarget`: every function becomes one for the processor that the image is for.
//!
//! A back end compiles each function by its own attributes, and inlines only between those that agree.

use inkpass::ir::{Function, Metadata, Slot};
use inkpass::{Diagnostic, ModuleCx, ModulePass, Result};

use crate::gpu::Vendor;
use crate::machine::{Machine, features_of, wave_size};

/// Intrinsics whose use shows that code was written for one size of wave.
const ACROSS_LANES: [&str; 6] = ["ballot", "mbcnt", "ds.bpermute", "ds.permute", "readlane", "ds.swizzle"];

pub(crate) struct Retarget(pub(crate) Machine);

impl ModulePass for Retarget {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let module = m.module();
        let processor = module.string_attribute("target-cpu", self.0.gpu.processor())?;
        for function in module.functions().filter(|it| !it.is_intrinsic()) {
            self.warn_of_other_lanes(m, function);
            let features = module.string_attribute("target-features", &self.features(function).join(","))?;
            for attribute in [processor, features] {
                m.edit().add_attribute(function.attributes(), Slot::Function, attribute)?;
            }
            if self.0.vendor() == Vendor::Amd && !function.is_declaration() && function.name().starts_with("_Z") {
                // AMD's optimizer rewrites calls by their names, whoever defined them, and makes poison of `pow(x, 3e10f)`.
                m.edit().add_attribute(function.attributes(), Slot::Function, module.attribute("nobuiltin")?)?;
            }
            // These say what a function needed before the builtins came in. The optimizer works them out again.
            for holder in function.calls().map(|call| call.attributes()).chain([function.attributes()]) {
                for (key, _) in holder.all(Slot::Function).filter_map(|it| it.as_string()) {
                    if key.starts_with("amdgpu-no-") || key == "amdgpu-agpr-alloc" {
                        m.edit().remove_attribute(holder, Slot::Function, &key)?;
                    }
                }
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

impl Retarget {
    fn features(&self, function: Function<'_>) -> Vec<String> {
        // Another processor's features would bring it back. A library's function names none, and says what it needs.
        let is_foreign = function.attributes().string("target-cpu").is_some_and(|own| own != self.0.gpu.processor());
        let mut features =
            if is_foreign || self.0.vendor() == Vendor::Nvidia { Vec::new() } else { features_of(function) };
        let is_ours = |own: &String| self.0.features.iter().any(|ours| ours.get(1..) == own.get(1..));
        let is_setting = |own: &String| ["wavefrontsize", "xnack", "sramecc"].iter().any(|name| own.contains(name));
        features.retain(|own| !is_ours(own) && !is_setting(own));
        features.extend_from_slice(&self.0.features);
        features
    }

    fn warn_of_other_lanes<'ir>(&self, m: &ModuleCx<'ir>, function: Function<'ir>) {
        let (lanes, gpu) = (self.0.lanes, &self.0.gpu);
        let required =
            function.metadata("intel_reqd_sub_group_size").and_then(|node| match node.operands().next()? {
                Metadata::Value(size) => size.as_u64(),
                _ => None,
            });
        let is_across_lanes = |callee: Function<'_>| {
            let name = callee.name();
            name.strip_prefix("llvm.amdgcn.")
                .is_some_and(|rest| ACROSS_LANES.iter().any(|start| rest.starts_with(start)))
        };
        let compiled = features_of(function).iter().find_map(|it| wave_size(it)).filter(|&own| own != lanes);
        let assumed = compiled.filter(|_| function.calls().filter_map(|call| call.callee()).any(is_across_lanes));
        if let Some(own) = required.filter(|&size| size != u64::from(lanes)).or(assumed.map(u64::from)) {
            let message =
                format!("`{}` was written for sub-groups of {own}, and on `{gpu}` they have {lanes}", function.name());
            m.report(Diagnostic::warning(message).at(function));
        }
    }
}
