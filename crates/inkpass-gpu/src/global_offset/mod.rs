//! `globaloffset`: each kernel that can reach a read of the global offset gets a twin that takes it.
//!
//! CUDA and HIP cannot launch a grid at an offset; SYCL and OpenCL can. Their runtime launches
//! `NAME_with_offset` for a non-zero offset, and silently ignores the offset if there is no such
//! kernel. So a path to a read that this pass misses is a wrong result.

mod dispatch;
mod escape;
mod lineage;
mod mistyped;
mod reads;
mod single_entry;
mod thread;
mod twins;
mod warnings;
mod zero;

use inkpass::analysis::CallGraph;
use inkpass::ir::Function;
use inkpass::{ModuleCx, ModulePass, Result};
use tracing::debug;

pub use self::lineage::{OFFSET_RECORD, TWIN_SUFFIX, clone_of, original_of};
use self::reads::Reads;
pub(crate) use self::reads::pointer_intrinsics;
pub(crate) use self::single_entry::OFFSET_PARAMETER;
use crate::builtins::{Builtin, Quantity};
use crate::target::Targets;
use crate::variables;

pub(crate) struct GlobalOffset {
    pub(crate) targets: Targets,
    pub(crate) clones: bool,
    pub(crate) single_entry: bool,
}

impl ModulePass for GlobalOffset {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(m) else { return Ok(()) };
        let module = m.module();
        variables::to_calls(m, target.size_type(module), |it| it == Builtin::Along(Quantity::GlobalOffset, None))?;
        let reads = Reads::find(module, target)?;
        let graph = CallGraph::with_entry_conventions(module, target.kernel_conventions());
        if self.clones {
            warnings::hidden_reads(m);
            warnings::unlinked_functions(m, target, &graph);
            lineage::check_earlier_runs(m, target, &graph)?;
        }
        // Taken now, as the clones will bring copies of these calls.
        let mut original_reads = reads.calls();
        escape::check(module, target, &graph, &original_reads)?;
        if self.clones && !original_reads.is_empty() {
            let reaching = graph.leading_to(reads.declarations());
            let readers: Vec<Function<'_>> = module.definitions().filter(|&it| reaching.contains(it)).collect();
            let address_taken: Vec<_> = readers.iter().copied().filter(|it| it.is_address_taken()).collect();
            debug!(
                reads = original_reads.len(),
                readers = readers.len(),
                address_taken = address_taken.len(),
                "cloning"
            );
            mistyped::check(m, &graph, &address_taken)?;
            let clones = twins::make(m.edit(), target, &readers, self.single_entry)?;
            thread::offset_through(m.edit(), target, &graph, &reads, &clones, &address_taken)?;
            let kernels = readers.iter().filter(|&&function| target.is_kernel(function)).count();
            if self.single_entry {
                let holders: Vec<_> = original_reads.iter().map(|(call, _)| call.function()).collect();
                single_entry::drop_originals(m.edit(), target, &graph, &clones)?;
                let remaining = original_reads.into_iter().zip(holders).filter(|(_, holder)| !holder.is_erased());
                original_reads = remaining.map(|(read, _)| read).collect();
            }
            lineage::record(m.edit(), target, &clones)?;
            m.count(if self.single_entry { "kernels given the offset" } else { "kernels given a twin" }, kernels);
            m.count("helpers cloned", readers.len() - kernels);
        }
        zero::reads(m.edit(), target, &original_reads)?;
        for declaration in reads.declarations() {
            m.edit().erase_global(*declaration)?;
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }

    /// Without twins, the offset is meant to be lost; and a single entry is launched in another way.
    fn changes_behaviour(&self) -> bool {
        !self.clones || self.single_entry
    }
}
