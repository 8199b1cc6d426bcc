//! Starting and ending processes.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::panic::AssertUnwindSafe;
use std::process::{Command, ExitStatus, Stdio};

use nix::sys::signal::Signal;
use nix::unistd::{ForkResult, Pid};

use super::files::{contents, scratch_file};

/// The exit status of a process that LLVM or a panic ended.
pub(crate) const CRASH_STATUS: i32 = 70;
/// What a shell shows for `SIGPIPE`.
const CLOSED_PIPE_STATUS: i32 = 128 + libc::SIGPIPE;

/// Ends the process at once. Freeing a module takes longer than most passes.
pub(crate) fn exit(status: i32) -> ! {
    drop(io::stdout().flush());
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Has LLVM print what it keeps for the end, such as the tables of `-time-passes`, then exits with what `finish`
/// returns. `finish` must not use LLVM.
pub(crate) fn exit_after_llvm(finish: impl FnOnce() -> i32) -> ! {
    // Without an option it has nothing to print, and shutting it down takes time.
    if inkpass::process::has_llvm_options() {
        // SAFETY: nothing uses LLVM afterwards: a worker has one thread, and this does not return.
        unsafe { inkpass::inkwell::support::shutdown_llvm() };
    }
    exit(finish())
}

/// Ends the process by `SIGPIPE`, as a C program ends when its reader has gone. Rust ignores that signal.
pub(crate) fn end_by_closed_pipe() -> ! {
    // SAFETY: restoring a default action and raising a signal have no preconditions.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::raise(libc::SIGPIPE);
    }
    // Blocked, the signal ends nothing.
    exit(CLOSED_PIPE_STATUS)
}

pub(crate) fn is_end_by_closed_pipe(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGPIPE) || status.code() == Some(CLOSED_PIPE_STATUS)
}

/// Runs `work` in a child process, which exits with its result and dies with its parent.
///
/// The caller has one thread: a lock that another thread held would stay locked in the child.
pub(crate) fn fork(work: impl FnOnce() -> i32) -> io::Result<Pid> {
    let parent = nix::unistd::getpid();
    // The child would print an unfinished line a second time.
    drop(io::stdout().flush());
    // If whoever started us ignores this signal so do we, and a child's status is then thrown away.
    // SAFETY: restoring a default action has no preconditions.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    // SAFETY: with one thread, the child is a whole copy of the process.
    match unsafe { nix::unistd::fork() }? {
        ForkResult::Parent { child } => Ok(child),
        ForkResult::Child => {
            // The parent may have died before the request took hold.
            if nix::sys::prctl::set_pdeathsig(Signal::SIGKILL).is_err() || nix::unistd::getppid() != parent {
                exit(CRASH_STATUS);
            }
            exit(std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(CRASH_STATUS))
        }
    }
}

pub(crate) fn wait_for(child: Pid) -> io::Result<ExitStatus> {
    wait(child.as_raw(), 0).map(|(_, status)| status)
}

pub(crate) fn wait_for_any() -> io::Result<(Pid, ExitStatus)> {
    wait(-1, 0)
}

/// A child that has ended already, if there is one.
pub(crate) fn any_ended() -> io::Result<Option<(Pid, ExitStatus)>> {
    Ok(Some(wait(-1, libc::WNOHANG)?).filter(|(pid, _)| pid.as_raw() != 0))
}

/// nix's own fails on a child that a real-time signal ended.
fn wait(which: libc::pid_t, flags: i32) -> io::Result<(Pid, ExitStatus)> {
    let mut status = 0;
    loop {
        // SAFETY: `status` is a place for the result.
        match nix::errno::Errno::result(unsafe { libc::waitpid(which, &mut status, flags) }) {
            Ok(pid) => return Ok((Pid::from_raw(pid), ExitStatus::from_raw(status))),
            Err(nix::errno::Errno::EINTR) => {}
            Err(cause) => return Err(cause.into()),
        }
    }
}

/// Runs `command` in silence, in a child of the same kind as a worker, so that it too dies with this process.
pub(crate) fn succeeds(command: &mut Command) -> bool {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let child = fork(|| {
        drop(command.exec());
        1
    });
    child.and_then(wait_for).is_ok_and(|status| status.success())
}

/// Runs `command`, which dies with this process, and returns all that it printed.
pub(crate) fn run_to_end(command: &mut Command) -> io::Result<(ExitStatus, Vec<u8>)> {
    let said = scratch_file()?;
    command.stdin(Stdio::null()).stdout(said.try_clone()?).stderr(said.try_clone()?);
    // SAFETY: `prctl` takes no lock and does not allocate.
    unsafe { command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?)) };
    Ok((command.status()?, contents(said)))
}

fn has_other_threads() -> bool {
    std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1)
}

pub(crate) fn load_pass_plugin(path: &std::path::Path) -> Result<(), String> {
    if has_other_threads() {
        return Err("a thread has been started".to_owned());
    }
    // SAFETY: there is no other thread. The plugin is a program that the user has chosen to run, as a launcher is.
    unsafe { inkpass::process::load_pass_plugin(path) }
}

pub(crate) fn set_llvm_options(program: &str, options: &[&OsStr]) -> Result<(), String> {
    if has_other_threads() {
        return Err("its options cannot be set once a thread has been started".to_owned());
    }
    // SAFETY: no other thread is there to read the options.
    unsafe { inkpass::process::set_llvm_options(program, options) }
}
