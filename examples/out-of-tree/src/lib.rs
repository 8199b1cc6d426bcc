//! A pass and a made-up GPU. One function sets them up for the tool, the plugin and the tests.

mod quiet_loops;
mod target;

use inkpass::{ExtensionPoint, Registry, Result};
use inkpass_gpu::Targets;
use inkpass_plugin::Plugin;

/// Registers `quiet-loops` and adds the Acme GPU.
pub fn set_up(registry: &mut Registry, targets: &mut Targets) -> Result<()> {
    targets.add(target::Acme);
    registry.function_pass("quiet-loops", "Remove printf calls from loops", |options| {
        Ok(quiet_loops::QuietLoops { min_depth: options.value("min-depth", 1, "the shallowest loop to clean")? })
    })
}

// clang has no `-passes`, so the plugin says where its passes run.
inkpass_plugin::export!(Plugin::new(set_up).lower_gpu_modules().extend(ExtensionPoint::PipelineStart, "quiet-loops"));
