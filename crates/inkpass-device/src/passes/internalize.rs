//! `gpu-internalize`: only kernels, and the variables that a host can name, stay visible.
//!
//! The optimizer can then inline and drop all the rest.

use inkpass::ir::{Linkage, Visibility};
use inkpass::{ModuleCx, Result};

use super::common::is_kernel;
use crate::address_spaces::SHARED;
use crate::gpu::Vendor;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    for global in m.module().globals().filter(|it| !it.is_declaration() && it.linkage() != Linkage::Appending) {
        let is_local = global.is_local();
        let is_for_host = match global.as_function() {
            Some(function) => is_kernel(function),
            None => global.initializer().is_some() && !is_local && global.ty().address_space() != Some(SHARED),
        };
        if !is_for_host {
            if !is_local {
                m.edit().set_linkage(global, Linkage::Internal)?;
            }
            continue;
        }
        // The optimizer would drop these, as nothing in the module needs them.
        match global.linkage() {
            Linkage::LinkOnceAny | Linkage::LinkOnceODR | Linkage::AvailableExternally => {
                m.edit().set_linkage(global, Linkage::WeakODR)?
            }
            Linkage::Internal | Linkage::Private => m.edit().set_linkage(global, Linkage::External)?,
            _ => {}
        }
        if vendor == Vendor::Amd {
            // The loader sees no hidden symbol.
            m.edit().set_visibility(global, Visibility::Protected)?;
        }
    }
    Ok(())
}
