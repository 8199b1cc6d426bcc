//! Turns passes of your own, and the GPU passes, into a plugin for opt, clang and rustc.
//!
//! ```
//! #![forbid(unsafe_code)]
//! use inkpass::{ExtensionPoint, FunctionCx, Registry, Result};
//! use inkpass_gpu::Targets;
//! use inkpass_plugin::Plugin;
//!
//! fn set_up(registry: &mut Registry, _: &mut Targets) -> Result<()> {
//!     registry.function_pass("no-trace", "Remove calls of trace", |_| {
//!         Ok(|f: &mut FunctionCx| f.calls_to("trace").try_for_each(|call| Ok(f.edit().erase(call)?)))
//!     })
//! }
//!
//! inkpass_plugin::export!(Plugin::new(set_up).extend(ExtensionPoint::PipelineStart, "no-trace"));
//! # fn main() {}
//! ```
//!
//! Build it by itself, with this crate's feature `host-llvm`:
//!
//! ```text
//! cargo rustc --release --lib --crate-type cdylib --features inkpass-plugin/host-llvm
//! ```

use std::io::Write;

use inkpass::plugin::Extension;
pub use inkpass::plugin::{PassBuilder, entry_point};
use inkpass::{ExtensionPoint, Registry, Result};
use inkpass_gpu::Targets;

// The plugin would bring an LLVM of its own, and crash its host.
#[cfg(all(
    feature = "host-llvm",
    not(any(feature = "llvm19-1", feature = "llvm20-1", feature = "llvm21-1", feature = "llvm22-1"))
))]
compile_error!("`host-llvm` needs the version of LLVM on inkpass-plugin too, as in `features = [\"llvm22-1\"]`");

type SetUp = Box<dyn FnOnce(&mut Registry, &mut Targets) -> Result<()>>;

/// The passes that a plugin brings, and where they run without being named. Give it to [`export!`].
#[must_use]
pub struct Plugin {
    set_up: SetUp,
    lowers_gpu_modules: bool,
    extensions: Vec<Extension>,
}

impl Plugin {
    /// A plugin with the GPU passes and those that `set_up` registers, which opt's `-passes` can then name.
    ///
    /// `set_up` is what `inkpass_opt::main_with` takes. It is called for each pass builder that the host makes.
    pub fn new(set_up: impl FnOnce(&mut Registry, &mut Targets) -> Result<()> + 'static) -> Self {
        Self { set_up: Box::new(set_up), lowers_gpu_modules: false, extensions: Vec::new() }
    }

    /// Runs `gpu-lower` first in clang's pipeline and in each `default<On>`, on modules for a known GPU.
    pub fn lower_gpu_modules(mut self) -> Self {
        self.lowers_gpu_modules = true;
        self
    }

    /// Runs `pipeline` at `point` of clang's pipeline and of each `default<On>`.
    pub fn extend(mut self, point: ExtensionPoint, pipeline: &str) -> Self {
        self.extensions.push(Extension::new(point, pipeline));
        self
    }

    /// Adds the plugin that `make` gives to a host's pass builder, as [`export!`] does for each.
    ///
    /// An error or a panic becomes the host's diagnostic when a pipeline runs.
    pub fn attach(builder: PassBuilder, make: fn() -> Self) {
        if !inkpass::plugin::attach(builder, || make().describe()) {
            // There is no context yet to take a diagnostic, and nothing to do if standard error is closed.
            let warning = "warning: inkpass's passes cannot run here: the host's PassBuilder has no instrumentation";
            drop(writeln!(std::io::stderr(), "{warning}"));
        }
    }

    fn describe(mut self) -> Result<(Registry, Vec<Extension>)> {
        let (mut registry, mut targets) = (Registry::new(), Targets::built_in());
        (self.set_up)(&mut registry, &mut targets)?;
        inkpass_gpu::register(&mut registry, &targets)?;
        if self.lowers_gpu_modules {
            // Nobody named the passes, so a host module must not get their warning about its triple.
            let lowering = Extension::new(ExtensionPoint::PipelineStart, "gpu-lower")
                .only_for(move |triple| targets.find(triple).is_some());
            self.extensions.insert(0, lowering);
        }
        Ok((registry, self.extensions))
    }
}

/// Makes this library the [`Plugin`] that the expression gives, under the package's name and version.
///
/// Use it once.
#[cfg(feature = "host-llvm")]
#[macro_export]
macro_rules! export {
    ($plugin:expr $(,)?) => {
        $crate::entry_point!(|builder| $crate::Plugin::attach(builder, || $plugin));
    };
}

/// Makes this library the [`Plugin`] that the expression gives, under the package's name and version.
///
/// Use it once. Without the feature `host-llvm` it only checks the expression's type, so the same
/// library can serve an opt-like binary and its tests.
// A library that brought a second LLVM into its host would end it while loading.
#[cfg(not(feature = "host-llvm"))]
#[macro_export]
macro_rules! export {
    ($plugin:expr $(,)?) => {
        const _: fn() -> $crate::Plugin = || $plugin;
    };
}

#[cfg(feature = "entry-point")]
export!(Plugin::new(|_, _| Ok(())).lower_gpu_modules());

/// The code in the manual, which runs as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/plugin.md")]
    struct Plugin;

    #[doc = include_str!("../../../docs/migrating.md")]
    struct Migrating;
}
