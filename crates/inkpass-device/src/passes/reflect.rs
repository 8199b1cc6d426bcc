//! `gpu-reflect`: answers libdevice's questions about precision.
//!
//! LLVM answers 0 to what it does not know, which here means "approximate": `__nv_sqrtf` would be the inexact one.

use inkpass::ir::Module;
use inkpass::{ModuleCx, ModulePass, Result};

use crate::machine::{FloatMode, integer_flag};

/// Each question with its answer.
pub(crate) struct Answers([(&'static [u8], bool); 3]);

impl Answers {
    /// A module flag says it outright. Otherwise the functions' attributes do.
    pub(crate) fn new(module: Module<'_>, floats: FloatMode) -> Self {
        let flag = |name, otherwise| integer_flag(module, name).map_or(otherwise, |value| value != 0);
        Self([
            (b"__CUDA_FTZ", flag("nvvm-reflect-ftz", floats.flushes_denormals)),
            (b"__CUDA_PREC_SQRT", flag("nvvm-reflect-prec-sqrt", !floats.is_unsafe)),
            (b"__CUDA_PREC_DIV", flag("nvvm-reflect-prec-div", !floats.is_unsafe)),
        ])
    }
}

pub(crate) struct Reflect(pub(crate) Answers);

impl ModulePass for Reflect {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let module = m.module();
        let askers = ["__nvvm_reflect", "llvm.nvvm.reflect"].into_iter().filter_map(|name| module.function(name));
        for call in askers.flat_map(|asker| asker.call_sites()) {
            let question = call.arguments().next().and_then(|text| text.constant_string());
            if let Some(&(_, answer)) = self.0.0.iter().find(|(known, _)| Some(*known) == question.as_deref()) {
                m.edit().replace(call, call.ty().int(answer.into())?)?;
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
