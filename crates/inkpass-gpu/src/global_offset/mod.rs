//! `globaloffset`: each kernel that can reach a read of the global offset gets a twin that takes it.
//!
//! CUDA and HIP cannot launch a grid at an offset; SYCL and OpenCL can. Their runtime launches
//! `NAME_with_offset` for a non-zero offset, and silently ignores the offset if there is no such
//! kernel. So a path to a read that this pass misses is a wrong result.

mod dispatch;
mod escape;
mod reads;
mod thread;
mod twins;
mod warnings;
mod zero;

use inkpass::ir::Function;
use inkpass::{ModuleCx, ModulePass, Result};

use self::reads::Reads;
use crate::reach::Reach;
use crate::target::Targets;

/// What a twin's name adds to its kernel's.
pub const TWIN_SUFFIX: &str = "_with_offset";

pub(crate) struct GlobalOffset {
    pub(crate) targets: Targets,
    pub(crate) clones: bool,
}

impl ModulePass for GlobalOffset {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(m) else { return Ok(()) };
        let reads = Reads::find(m.module(), target)?;
        let reach = Reach::new(m.module(), target);
        if self.clones {
            warnings::hidden_reads(m);
            warnings::unlinked_functions(m, target, &reach);
        }
        // Taken now, as the clones will bring copies of these calls.
        let original_reads = reads.calls();
        escape::check(m.module(), target, &reach, &original_reads)?;
        if self.clones && !original_reads.is_empty() {
            let reaching = reach.leading_to(reads.declarations());
            let readers: Vec<Function<'_>> = m.module().definitions().filter(|it| reaching.contains(it)).collect();
            let clones = twins::make(m.edit(), target, &readers)?;
            thread::offset_through(m.edit(), target, &reads, &clones)?;
            let kernels = readers.iter().filter(|&&function| target.is_kernel(function)).count();
            m.count("kernels given a twin", kernels);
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
}
