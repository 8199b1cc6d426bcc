//! Notes why a worker is dying, for its parent.

use std::backtrace::Backtrace;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use inkpass::process::{self, Fatal};
use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal};

use super::limits::{alarm_after, limit_memory, survive_large_files};
use super::recorder::Recorder;

const SIGNAL_STACK_BYTES: usize = 8 << 20;

/// With whether to take backtraces.
static RECORDER: OnceLock<(&'static Recorder, bool)> = OnceLock::new();

/// In a new child: sends its fatal errors to `recorder` and, if asked, the backtrace of a fatal error or signal.
pub(crate) fn record_crashes(recorder: &'static Recorder, with_backtrace: bool) {
    if RECORDER.set((recorder, with_backtrace)).is_err() {
        return;
    }
    // Rust would take a backtrace when memory runs out, run out again, and abort holding the lock that ours needs.
    // SAFETY: a new child has one thread.
    unsafe { std::env::remove_var("RUST_BACKTRACE") };
    process::on_fatal_error(on_fatal_error);
    survive_large_files();
    catch_signals(with_backtrace);
}

fn catch_signals(alarms_too: bool) {
    // Rust's own signal stack is too small to symbolize on, and an overflow leaves no other.
    let stack = std::mem::ManuallyDrop::new(Vec::<u8>::with_capacity(SIGNAL_STACK_BYTES)).as_mut_ptr();
    let stack = libc::stack_t { ss_sp: stack.cast(), ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESETHAND | SaFlags::SA_NODEFER;
    let action = SigAction::new(SigHandler::Handler(on_signal), flags, SigSet::empty());
    // SAFETY: the stack is never freed. The handler allocates, which may hang or crash a process that is
    // dying anyway; an alarm bounds the first, and the parent reports either.
    unsafe {
        libc::sigaltstack(&stack, std::ptr::null_mut());
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        use Signal::*;
        for signal in
            [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT].into_iter().chain(alarms_too.then_some(SIGALRM))
        {
            let _ = nix::sys::signal::sigaction(signal, &action);
        }
    }
}

extern "C" fn on_signal(signal: i32) {
    // Rust aborts when an allocation fails, and has no stable hook to say so.
    let lacks_memory = signal == libc::SIGABRT && Errno::last() == Errno::ENOMEM;
    // What follows allocates.
    drop(limit_memory(u64::MAX));
    // SAFETY: restoring a default action has no preconditions.
    unsafe { libc::signal(libc::SIGALRM, libc::SIG_DFL) };
    alarm_after(Duration::from_secs(30));
    if let Some(&(recorder, with_backtrace)) = RECORDER.get()
        && recorder.signal.compare_exchange(0, signal, Relaxed, Relaxed).is_ok()
    {
        recorder.lacks_memory.fetch_or(lacks_memory, Relaxed);
        recorder.llvm_activity.push(&[&process::llvm_activity()]);
        if with_backtrace {
            recorder.backtrace.push(&[&Backtrace::force_capture().to_string()]);
        }
    }
    // SAFETY: the signal has its default action again, so this ends the process.
    unsafe { libc::raise(signal) };
}

fn on_fatal_error(fatal: Fatal<'_>) -> ! {
    if let Some((recorder, _)) = RECORDER.get() {
        match fatal {
            Fatal::Error(reason) if recorder.fatal_error.size() == 0 => recorder.fatal_error.push(&[reason]),
            Fatal::Error(_) => {}
            Fatal::OutOfMemory => recorder.lacks_memory.store(true, Relaxed),
        }
    }
    // The parent knows this abort by its reason, and the signal's handler takes any backtrace.
    std::process::abort()
}
