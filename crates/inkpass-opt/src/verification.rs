//! Verifies the result, on a second core while it is written where that pays.
//!
//! What is written is only staged, so nobody sees it unless the verdict is good.

use inkpass::inkwell::module::Module;
use inkpass::internal::llvm::{modules, process};
use inkpass::internal::{Stage, verify_stage};
use inkpass::{Result, ir};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

/// A child that is verifying its copy of the module. LLVM's verifier and writer cannot share one as threads.
#[must_use]
pub(crate) struct Pending(Pid);

fn verify_here(module: &Module<'_>) -> Result<()> {
    ir::Module::view(module, |module| verify_stage(module, None, Stage::Output))
}

/// Verifies `module` now or, if `aside` and the machine allows, starts to.
pub(crate) fn begin(module: &Module<'_>, aside: bool) -> Result<Option<Pending>> {
    let verdict = || ir::Module::view(module, |module| modules::verify(module, None).is_err().into());
    if aside
        && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
        && let Ok(child) = process::fork(verdict)
    {
        return Ok(Some(Pending(child)));
    }
    verify_here(module).map(|()| None)
}

impl Pending {
    /// Waits for the verdict. Anything but a good one is settled here, where it can be explained.
    pub(crate) fn finish(self, module: &Module<'_>) -> Result<()> {
        if waitpid(self.0, None) == Ok(WaitStatus::Exited(self.0, 0)) { Ok(()) } else { verify_here(module) }
    }
}
