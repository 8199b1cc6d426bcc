//! Work on a module that a worker's own child does meanwhile. LLVM cannot share one between threads.

use std::fs::File;
use std::io::Write;
use std::marker::PhantomData;

use inkpass::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::debug;

use crate::os::{self, Pid};

#[must_use]
pub(crate) struct Pending<T> {
    child: Pid,
    result: File,
    kind: PhantomData<T>,
}

/// Starts `work` on a copy of this process, if the machine has a core for that.
pub(crate) fn begin<T: Serialize>(work: impl FnOnce() -> Result<T>) -> Option<Pending<T>> {
    if !std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
        return None;
    }
    let result = os::scratch_file().ok()?;
    let child = os::fork(|| {
        let bytes = work().ok().and_then(|value| rmp_serde::to_vec_named(&value).ok());
        bytes.is_none_or(|bytes| (&result).write_all(&bytes).is_err()).into()
    });
    debug!("working on a second core");
    Some(Pending { child: child.ok()?, result, kind: PhantomData })
}

impl<T: DeserializeOwned> Pending<T> {
    /// Waits for the result. Any failure is met again here by `redo`, where it can be explained.
    pub(crate) fn finish(self, redo: impl FnOnce() -> Result<T>) -> Result<T> {
        let has_succeeded = os::wait_for(self.child).is_ok_and(|status| status.success());
        match has_succeeded.then(|| rmp_serde::from_slice(&os::contents(self.result))) {
            Some(Ok(value)) => Ok(value),
            _ => redo(),
        }
    }
}
