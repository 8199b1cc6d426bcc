//! Verifies the result, on a second core while it is written where that pays.
//!
//! What is written is only staged, so nobody sees it unless the verdict is good.

use inkpass::inkwell::module::Module;
use inkpass::{Result, verify_result};
use tracing::debug;

use crate::os::{self, Pid};

/// A child that is verifying its copy of the module. LLVM's verifier and writer cannot share one as threads.
#[must_use]
pub(crate) struct Pending(Pid);

/// Verifies `module` now or, if `aside` and the machine allows, starts to.
pub(crate) fn begin(module: &Module<'_>, aside: bool) -> Result<Option<Pending>> {
    if aside
        && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
        && let Ok(child) = os::fork(|| verify_result(module).is_err().into())
    {
        debug!("verifying the result on a second core");
        return Ok(Some(Pending(child)));
    }
    verify_result(module).map(|()| None)
}

impl Pending {
    /// Waits for the verdict. Anything but a good one is settled here, where it can be explained.
    pub(crate) fn finish(self, module: &Module<'_>) -> Result<()> {
        if os::wait_for(self.0).is_ok_and(|status| status.success()) { Ok(()) } else { verify_result(module) }
    }
}
