//! Being a plugin of someone else's `PassBuilder`.

use std::ffi::{CStr, c_char, c_void};

use super::hooks::{Bridge, Opaque, ink_extend};
use super::host::Host;
use crate::enums::ExtensionPoint;
use crate::ffi::Str;
use crate::versions::{LLVM_MAJOR, PLUGIN_API};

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
            let installed = bridge.install(self.0, None);
            extensions
                .iter()
                .filter(|_| installed)
                .for_each(|(point, text)| ink_extend(self.0, *point, Str::new(text)));
            installed
        }
    }
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(PassBuilder),
    before_code_generation: [*const c_void; PLUGIN_API as usize - 1],
}

impl PluginInfo {
    /// `name` and `version` each end in a NUL.
    pub fn new(name: &'static str, version: &'static str, register: extern "C" fn(PassBuilder)) -> Self {
        let c_text = |text: &'static str| CStr::from_bytes_until_nul(text.as_bytes()).unwrap_or_default().as_ptr();
        Self {
            // Nothing else stops another LLVM, whose classes have other layouts, from taking the plugin.
            api_version: if inkwell::support::get_llvm_version().0 == LLVM_MAJOR { PLUGIN_API } else { 0 },
            name: c_text(name),
            version: c_text(version),
            register,
            before_code_generation: [std::ptr::null(); PLUGIN_API as usize - 1],
        }
    }
}

/// Exports the function that LLVM looks for in a plugin. `$register` is a `fn(PassBuilder)` that does not panic.
#[macro_export]
macro_rules! plugin_entry_point {
    ($register:expr) => {
        const _: () = {
            extern "C" fn __inkpass_register(builder: $crate::bridge::PassBuilder) {
                let register: fn($crate::bridge::PassBuilder) = $register;
                register(builder)
            }

            // SAFETY: LLVM reserves this name for a function of this type, and only declares it.
            #[unsafe(no_mangle)]
            extern "C" fn llvmGetPassPluginInfo() -> $crate::bridge::PluginInfo {
                $crate::bridge::PluginInfo::new(
                    concat!(env!("CARGO_PKG_NAME"), "\0"),
                    concat!(env!("CARGO_PKG_VERSION"), "\0"),
                    __inkpass_register,
                )
            }
        };
    };
}
