//! What a tool does to its own process before there is a job.

use std::ffi::OsStr;
use std::path::Path;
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
    match in_child_first(|| os::set_llvm_options(program, &options))? {
        Ok(()) => Ok(()),
        Err(said) => Err(refusal(&said.replace(&format!("{program}: "), "").replace("LLVM ERROR: ", ""))),
    }
}

/// Loads a pass plugin for LLVM into the process, which must have no other thread. Every pipeline may then name its passes.
///
/// That runs its code, so it must be one that you trust. The program must export LLVM's symbols: see `inkpass-opt`'s
/// build script. One that cannot be loaded, or crashes as it is, is an error.
pub fn load_pass_plugin(path: &Path) -> Result<()> {
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::of_kind(ErrorKind::Usage, format!("cannot load the plugin `{}`: {cause}", path.display()))
    };
    // A bare name would be looked for among the system's libraries.
    let file = path.canonicalize().map_err(|cause| refusal(&cause))?;
    in_child_first(|| os::load_pass_plugin(&file))?.map_err(|said| {
        let cause = said.lines().next().unwrap_or("it crashed").replace(&format!("{}: ", file.display()), "");
        let version = inkpass::llvm_version();
        refusal(&cause)
            .help(format!("build it against the headers of LLVM {version}, and link it with no LLVM library"))
    })
}

/// LLVM prints some complaints by itself, and ends the process over others. The inner error is all that was said.
fn in_child_first(change: impl Fn() -> Result<(), String>) -> Result<Result<(), String>> {
    let said = os::scratch_file().map_err(system_error)?;
    let trial = os::fork(|| {
        if os::redirect_standard_error(&said).and_then(|()| os::redirect_standard_output(&said)).is_err() {
            return os::CRASH_STATUS;
        }
        let Err(cause) = change() else { return 0 };
        eprint!("{cause}");
        1
    });
    if !trial.and_then(os::wait_for).map_err(system_error)?.success() {
        return Ok(Err(String::from_utf8_lossy(&os::contents(said)).into_owned()));
    }
    Ok(change())
}
