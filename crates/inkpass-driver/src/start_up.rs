//! What a tool does to its own process before there is a job.

use std::ffi::OsStr;
use std::time::Duration;

use inkpass::{Error, ErrorKind, Result};

use crate::child::system_error;
use crate::console::{Console, Setting};
use crate::os;

/// A limit on the time that a tool takes to set itself up, which may mean reading a pipe that stays silent.
///
/// It holds until it is dropped, which must be before [`Driver::run`](crate::Driver::run). There is one at a time.
#[must_use]
#[non_exhaustive]
pub struct Deadline {}

impl Deadline {
    /// After `timeout`, writes an error as `console` renders it to standard error, and exits with status 1.
    pub fn start(timeout: Duration, console: &dyn Console) -> Self {
        let error = Error::of_kind(ErrorKind::Timeout, "ran out of time while starting").help(format!(
            "`{}` is {} s",
            console.name_of(Setting::Timeout),
            timeout.as_secs_f64()
        ));
        os::fail_after(timeout, console.render(error.diagnostic()));
        Self {}
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        os::cancel_alarm();
    }
}

/// Sets LLVM's options, such as `-inline-threshold=500`, for the whole process, which must have no other thread.
///
/// What LLVM refuses is an error, with nothing printed and nothing set. One such as `-help-hidden` prints, as
/// `program`, and ends the process.
pub fn set_llvm_options(program: &str, options: &[impl AsRef<OsStr>]) -> Result<()> {
    if options.is_empty() {
        return Ok(());
    }
    let options: Vec<_> = options.iter().map(AsRef::as_ref).collect();
    let refusal = |cause: &str| {
        let options = options.join(OsStr::new(" "));
        Error::of_kind(ErrorKind::Usage, format!("LLVM refuses `{}`. {}", options.display(), cause.trim()).trim_end())
    };
    // LLVM prints some complaints by itself, and ends the process over others, so a child tries first.
    let said = os::scratch_file().map_err(system_error)?;
    let trial = os::fork(|| {
        if os::redirect_standard_error(&said).and_then(|()| os::redirect_standard_output(&said)).is_err() {
            return os::CRASH_STATUS;
        }
        let Err(cause) = os::set_llvm_options(program, &options) else { return 0 };
        eprint!("{cause}");
        1
    });
    if !trial.and_then(os::wait_for).map_err(system_error)?.success() {
        let said = String::from_utf8_lossy(&os::contents(said)).into_owned();
        return Err(refusal(&said.replace(&format!("{program}: "), "").replace("LLVM ERROR: ", "")));
    }
    os::set_llvm_options(program, &options).map_err(|cause| refusal(&cause))
}
