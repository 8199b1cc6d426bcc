//! Being a plugin of someone else's `PassBuilder`.

use std::ffi::{CStr, c_char, c_void};

use super::hooks::Bridge;
use super::{ExtensionPoint, Host, Opaque, ink_extend};
use crate::ffi::Str;

/// The host's `PassBuilder`, during the call that registers a plugin.
#[repr(transparent)]
pub struct PassBuilder(Opaque);

impl PassBuilder {
    /// Lets `host` resolve pipeline elements, and adds `extensions` to the default pipelines.
    ///
    /// Returns false, having done nothing, if the builder has no pass instrumentation.
    pub fn attach(self, host: impl Host + 'static, extensions: &[(ExtensionPoint, String)]) -> bool {
        // Nothing tells a plugin when the passes that it built are gone.
        let bridge = Box::leak(Box::new(Bridge::new(Box::new(host))));
        // SAFETY: the builder is live during registration, and the bridge for ever.
        unsafe {
            let installed = bridge.install(self.0);
            extensions
                .iter()
                .filter(|_| installed)
                .for_each(|(point, text)| ink_extend(self.0, *point, Str::new(text)));
            installed
        }
    }
}

/// LLVM's `PassPluginLibraryInfo`, version 2.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(PassBuilder),
    before_code_generation: *const c_void,
}

impl PluginInfo {
    pub fn new(name: &'static CStr, version: &'static CStr, register: extern "C" fn(PassBuilder)) -> Self {
        Self {
            api_version: 2,
            name: name.as_ptr(),
            version: version.as_ptr(),
            register,
            before_code_generation: std::ptr::null(),
        }
    }
}
