//! `gpu-part-names`: PTX has no linker, so the internal symbols of the parts of an image must differ.

use inkpass::{ModuleCx, ModulePass, Result};

use crate::units::pinned_globals;

pub(crate) struct PartNames {
    /// What no other part of the image has.
    pub(crate) tag: String,
}

impl ModulePass for PartNames {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let module = m.module();
        // No other part has one of these.
        let pinned = pinned_globals(module);
        for global in
            module.globals().filter(|it| it.is_local() && (!pinned.contains(it) || it.name_bytes().is_empty()))
        {
            let name = Some(global.name_bytes()).filter(|name| !name.is_empty()).unwrap_or(b"unnamed".to_vec());
            m.edit().rename(global, module.free_name([&name[..], b"$", self.tag.as_bytes()].concat()))?;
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
