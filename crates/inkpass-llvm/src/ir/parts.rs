//! Parts of a module, each as the bitcode of a module of its own.

use std::ffi::c_void;
use std::ptr::NonNull;

use rustc_hash::FxHashSet;

use super::handles::{Global, Module};
use super::value::globals_in;
use crate::edit_error::{Result, refuse};
use crate::ffi::{Sink, Str};

unsafe extern "C" {
    fn ink_extractor_new(module: Module<'_>) -> NonNull<c_void>;
    fn ink_extractor_free(extractor: NonNull<c_void>);
    fn ink_extract_part(
        extractor: NonNull<c_void>,
        globals: *const Global<'_>,
        names: *const Str<'_>,
        count: usize,
        left_out: *const Str<'_>,
        left_out_count: usize,
        takes_rest: bool,
        to: Sink<'_>,
    );
}

/// Some of a module's globals, for [`Module::extract`]. Start from the default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part<'ir> {
    /// The globals in the order that they will have, each with the name that it will have.
    pub globals: Vec<(Global<'ir>, Vec<u8>)>,
    /// The named metadata that it goes without.
    pub left_out: Vec<String>,
    /// Whether it takes the debug information that belongs to no global: enumerations, imports, macros and constants.
    pub takes_other_debug_info: bool,
}

impl<'ir> Global<'ir> {
    /// The globals that its code, initializer or target refers to, each once. Metadata does not count.
    pub fn references(self) -> Vec<Self> {
        let code = self.as_function().into_iter().flat_map(|function| function.instructions());
        let operands = self.operands().chain(code.flat_map(|it| it.operands()));
        let mut seen = FxHashSet::default();
        globals_in(operands, false).filter(|&used| seen.insert(used)).collect()
    }
}

impl<'ir> Module<'ir> {
    /// The bitcode of a module for each of `parts`, which depends on what the part holds and on nothing else.
    ///
    /// What a part refers to and does not hold is declared. It gets its own entries of `llvm.used` and of named
    /// metadata, and those about no global. Comdats, the module's assembly, the names of types and the checksums of
    /// source files are left out. The module must be valid.
    pub fn extract(self, parts: &[Part<'ir>]) -> Result<Vec<Vec<u8>>> {
        let what = "extract a part of the module";
        if self.definitions().flat_map(|function| function.blocks()).any(|block| block.is_address_taken()) {
            return refuse(what, "it has a `blockaddress`");
        }
        for part in parts {
            let mut seen = FxHashSet::default();
            for &(global, _) in &part.globals {
                if global.is_erased() || global.parent() != Some(self) || !seen.insert(global) {
                    return refuse(what, format!("`{}` is named twice, or is not in the module", global.name()));
                }
            }
        }
        // SAFETY: the module is live, and nothing changes it until the extractor is freed.
        let extractor = unsafe { ink_extractor_new(self) };
        let mut all = Vec::new();
        for part in parts {
            let (globals, names): (Vec<_>, Vec<_>) =
                part.globals.iter().map(|(it, name)| (*it, Str::new(name))).unzip();
            let left_out: Vec<_> = part.left_out.iter().map(Str::new).collect();
            let mut bitcode = Vec::new();
            // SAFETY: the globals are distinct and the module's, and each list is passed with its length.
            unsafe {
                ink_extract_part(
                    extractor,
                    globals.as_ptr(),
                    names.as_ptr(),
                    globals.len(),
                    left_out.as_ptr(),
                    left_out.len(),
                    part.takes_other_debug_info,
                    Sink::new(&mut bitcode),
                );
            }
            all.push(bitcode);
        }
        // SAFETY: it is ours.
        unsafe { ink_extractor_free(extractor) };
        Ok(all)
    }
}
