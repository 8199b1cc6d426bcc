//! Child processes that contain crashes, and what they leave behind for their parent.

use std::backtrace::Backtrace;
use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::unistd::{ForkResult, Pid};

use crate::ffi::{self, Sink};

/// The exit status of a process that LLVM or a panic ended.
pub const CRASH_STATUS: i32 = 70;

/// Ends the process at once. Freeing a module takes longer than most passes.
pub fn exit(status: i32) -> ! {
    let _ = io::stdout().flush();
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Ends the process once LLVM has printed what it keeps for the end, such as the tables of `-time-passes`.
pub fn shut_down(status: i32) -> ! {
    // SAFETY: nothing uses LLVM afterwards, as this does not return.
    unsafe { inkwell::support::shutdown_llvm() };
    exit(status)
}

/// Ends the process by `SIGPIPE`, as a C program ends when its reader has gone. Rust ignores that signal.
pub fn end_by_closed_pipe() -> ! {
    // SAFETY: restoring a default action and raising a signal have no preconditions.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::raise(libc::SIGPIPE);
    }
    // Blocked, it ends nothing; this is the status that a shell would show.
    exit(128 + libc::SIGPIPE)
}

/// Runs `work` in a child process, which exits with its result and dies with its parent.
///
/// The caller has one thread: a lock that another thread held would stay locked in the child.
pub fn fork(work: impl FnOnce() -> i32) -> io::Result<Pid> {
    let parent = nix::unistd::getpid();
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

/// Has `malloc` take about `bytes` from the kernel at once, in huge pages, and never give any back.
///
/// For a process that is about to build one large module and exit: it would otherwise take a page fault
/// for each 4 KiB. Only what is touched becomes resident.
pub fn reserve_heap(bytes: usize) {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only tune the allocator and advise the kernel about the heap that it has just grown.
    unsafe {
        const PAGE: usize = 4096;
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, bytes.min(1 << 30) as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        let start = libc::sbrk(0) as usize / PAGE * PAGE;
        libc::free(std::hint::black_box(libc::malloc(1 << 20)));
        libc::madvise(start as *mut _, (libc::sbrk(0) as usize).saturating_sub(start), libc::MADV_HUGEPAGE);
    }
}

/// Sends this process `SIGALRM` after `limit`.
pub fn alarm_after(limit: Duration) {
    let limit = limit.clamp(Duration::from_micros(1), Duration::from_secs(1 << 30));
    let value = libc::timeval { tv_sec: limit.as_secs() as _, tv_usec: limit.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value: value };
    let _ = SigSet::from(Signal::SIGALRM).thread_unblock();
    // SAFETY: the timer is valid, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
}

/// Text that a child writes and its parent reads, however the child died.
#[repr(C)]
pub struct SharedText<const CAPACITY: usize> {
    length: AtomicUsize,
    bytes: [AtomicU8; CAPACITY],
}

impl<const CAPACITY: usize> SharedText<CAPACITY> {
    pub fn size(&self) -> usize {
        self.length.load(Relaxed).min(CAPACITY)
    }

    pub fn truncate(&self, size: usize) {
        self.length.store(size, Relaxed);
    }

    /// Appends as much of `text` as fits.
    pub fn push(&self, text: &[u8]) {
        let start = self.size();
        self.bytes[start..].iter().zip(text).for_each(|(slot, &byte)| slot.store(byte, Relaxed));
        self.truncate(start + text.len());
    }

    pub fn text(&self) -> String {
        let bytes: Vec<_> = self.bytes[..self.size()].iter().map(|byte| byte.load(Relaxed)).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// What a child was doing, and its last words.
#[repr(C)]
pub struct Recorder {
    /// How many passes have started.
    pub passes_started: AtomicU64,
    pub activity: SharedText<{ 1 << 16 }>,
    pub fatal_error: SharedText<{ 1 << 16 }>,
    /// What LLVM said that it was doing.
    pub llvm_activity: SharedText<{ 1 << 12 }>,
    /// The first signal, as handling it may bring on another.
    pub signal: AtomicI32,
    pub backtrace: SharedText<{ 1 << 18 }>,
}

/// With whether to take backtraces.
static RECORDER: OnceLock<(&'static Recorder, bool)> = OnceLock::new();

/// What [`Recorder::fatal_error`] holds when an allocation fails.
pub const OUT_OF_MEMORY: &str = "out of memory";

unsafe extern "C" {
    safe fn ink_print_activity(to: Sink<'_>);
    safe fn ink_on_fatal_errors(report: unsafe extern "C" fn(*const c_char), out_of_memory: extern "C" fn());
}

impl Recorder {
    /// An empty recorder in memory that children will share. It is never unmapped, so reuse it.
    pub fn shared() -> io::Result<&'static Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a fresh mapping is aligned and zeroed, which is a valid state for atomics.
        unsafe {
            let mapping = libc::mmap(std::ptr::null_mut(), size_of::<Self>(), access, flags, -1, 0);
            if mapping == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(&*mapping.cast()) }
        }
    }

    pub fn clear(&self) {
        self.passes_started.store(0, Relaxed);
        self.activity.truncate(0);
        self.fatal_error.truncate(0);
        self.llvm_activity.truncate(0);
        self.signal.store(0, Relaxed);
        self.backtrace.truncate(0);
    }

    fn keep_first_reason(&self, reason: &[u8]) {
        if self.fatal_error.size() == 0 {
            self.fatal_error.push(reason);
        }
    }

    /// Sends this process's fatal errors here and, if asked, the backtrace of a fatal error or signal.
    pub fn watch_this_process(&'static self, with_backtrace: bool) {
        if RECORDER.set((self, with_backtrace)).is_err() {
            return;
        }
        // Rust would take a backtrace when memory runs out, run out again, and abort holding the lock that ours needs.
        // SAFETY: a child has one thread.
        unsafe { std::env::remove_var("RUST_BACKTRACE") };
        ink_on_fatal_errors(on_fatal_error, on_out_of_memory);
        catch_signals(with_backtrace);
    }
}

fn catch_signals(alarms_too: bool) {
    // Rust's own signal stack is too small to symbolize on, and an overflow leaves no other.
    let stack = std::mem::ManuallyDrop::new(Vec::<u8>::with_capacity(8 << 20)).as_mut_ptr();
    let stack = libc::stack_t { ss_sp: stack.cast(), ss_flags: 0, ss_size: 8 << 20 };
    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESETHAND | SaFlags::SA_NODEFER;
    let action = SigAction::new(SigHandler::Handler(on_signal), flags, SigSet::empty());
    // SAFETY: the stack is never freed. The handler allocates, which may hang or crash a process that is
    // dying anyway; an alarm bounds the first, and the parent reports either.
    unsafe {
        libc::sigaltstack(&stack, std::ptr::null_mut());
        // A file that outgrows `ulimit -f` is then an error of the write, as on a full disk.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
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
    let _ = getrlimit(Resource::RLIMIT_AS).and_then(|(_, most)| setrlimit(Resource::RLIMIT_AS, most, most));
    // SAFETY: restoring a default action has no preconditions.
    unsafe { libc::signal(libc::SIGALRM, libc::SIG_DFL) };
    alarm_after(Duration::from_secs(30));
    if let Some(&(recorder, with_backtrace)) = RECORDER.get()
        && recorder.signal.compare_exchange(0, signal, Relaxed, Relaxed).is_ok()
    {
        if lacks_memory {
            recorder.keep_first_reason(OUT_OF_MEMORY.as_bytes());
        }
        recorder.llvm_activity.push(ffi::with_text(|to| ink_print_activity(to)).1.as_bytes());
        if with_backtrace {
            recorder.backtrace.push(Backtrace::force_capture().to_string().as_bytes());
        }
    }
    // SAFETY: the signal has its default action again, so this ends the process.
    unsafe { libc::raise(signal) };
}

fn die(reason: &[u8]) -> ! {
    if let Some((recorder, _)) = RECORDER.get() {
        recorder.keep_first_reason(reason);
    }
    // The parent knows this abort by its reason, and the signal's handler takes any backtrace.
    std::process::abort()
}

unsafe extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    die(unsafe { CStr::from_ptr(reason) }.to_bytes())
}

extern "C" fn on_out_of_memory() {
    die(OUT_OF_MEMORY.as_bytes())
}
